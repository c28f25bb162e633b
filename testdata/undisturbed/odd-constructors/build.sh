#!/bin/sh
set -eu
cc -O1 -shared -fPIC -Wl,-z,lazy -o libplugin.so plugin.c
cc -O1 -shared -fPIC -Wl,-z,lazy -o libodd.so odd.c -pthread
cc -O1 -Wall -Wl,-z,lazy -o app main.c -rdynamic -pthread
