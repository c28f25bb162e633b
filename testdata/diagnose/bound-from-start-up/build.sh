#!/bin/sh
set -eu

echo 'int helper(void) { return 0; }' | cc -shared -fPIC -x c -o plugin.so -
cc -shared -fPIC -Wl,-z,lazy -o librelay.so relay.c
cc -o app app.c -L. -lrelay -Wl,--allow-shlib-undefined,-rpath,'$ORIGIN'
