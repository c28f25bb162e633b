#!/bin/sh
set -eu

cc -shared -fPIC -o libpaths.so -Dentry=freePath entry.c
cc -shared -fPIC -o libshapes.so -Dentry=freeShape entry.c
cc -o app app.c -L. -lpaths -lshapes -Wl,-rpath,'$ORIGIN'
cc -shared -fPIC -o libshapes.so entry.c
