#!/bin/sh
set -eu

cc -shared -fPIC -Wl,-soname,libstate.so.1 -o libstate.so.1 state.c
rm -f libstate.so
cp libstate.so.1 libstate.so
cc -o app app.c libstate.so.1 -Wl,-rpath,'$ORIGIN'
