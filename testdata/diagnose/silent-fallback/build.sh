#!/bin/sh
set -eu

cc -shared -fPIC -o libfast.so.1 entry.c
cc -o app app.c -Wl,-rpath,'$ORIGIN'
