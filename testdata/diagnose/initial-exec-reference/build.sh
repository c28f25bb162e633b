#!/bin/sh
set -eu

echo '__thread char pool[65536];' | cc -shared -fPIC -x c -o libpool.so -
echo 'extern __thread char pool[]; int entry(void) { return pool[0]; }' >plugin.c
cc -shared -fPIC -ftls-model=initial-exec -o plugin.so plugin.c -L. -lpool -Wl,-rpath,'$ORIGIN'
cc -o host host.c
