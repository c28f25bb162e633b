#!/bin/sh
set -eu
echo 'void absent(void) {}' | cc -shared -fPIC -o libabsent.so -x c -
cc -o app main.c -L. -labsent -Wl,-z,lazy,-rpath,'$ORIGIN'
cc -shared -o libabsent.so -x c /dev/null
