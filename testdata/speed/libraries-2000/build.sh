#!/bin/sh
set -eu
cc -O1 -shared -fPIC -Wl,-z,lazy -o libplugin.so plugin.c
for i in $(seq 2000); do
    cp libplugin.so "lib$i.so"
done
cc -O1 -Wall -Wl,-z,lazy -o app main.c
