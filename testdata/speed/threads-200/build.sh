#!/bin/sh
set -eu
awk -v n=2000 -f slots.awk
cc -shared -fPIC -o libslots.so slots.c
cc -O1 -shared -fPIC -Wl,-z,lazy -o libplugin.so plugin.c
cc -O1 -Wall -Wl,-z,lazy -o app main.c -pthread -L. -lslots -Wl,-rpath,'$ORIGIN'
