#!/bin/sh
set -eu
cc -shared -fPIC -o libplugin.so plugin.c
cc -O1 -Wall -Wl,-z,lazy -o app main.c
