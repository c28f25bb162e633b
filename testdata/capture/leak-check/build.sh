#!/bin/sh
set -eu
cc -O1 -shared -fPIC -Wl,-z,lazy -o libplugin.so plugin.c
cc -O1 -Wall -Wl,-z,lazy -o app main.c -fsanitize=address -O0
