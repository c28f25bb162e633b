#!/bin/sh
set -eu
cc -shared -nostdlib -fPIC -o libfar.so far.c
cc -O1 -shared -fPIC -Wl,-z,lazy -o libplugin.so plugin.c
cc -O1 -Wall -Wl,-z,lazy -o app main.c -L. -Wl,--no-as-needed -lfar -Wl,-rpath,'$ORIGIN'
