#!/bin/sh
set -eu
cc -O1 -shared -fPIC -Wl,-z,lazy -o libplugin.so plugin.c
${SANITIZING_CC:-cc -fsanitize=address} -O0 -Wall -Wl,-z,lazy -o app main.c
