#!/bin/sh
set -eu

cc -shared -fPIC -o libstate.so state.c
cc -shared -fPIC -o plugin.so plugin.c -L. -lstate -Wl,-rpath,'$ORIGIN'
cc -o app app.c -L. -lstate -Wl,-rpath,'$ORIGIN'
