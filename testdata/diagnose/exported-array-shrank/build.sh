#!/bin/sh
set -eu

echo 'int table[8] = {1, 2, 3, 4, 5, 6, 7, 8};' | cc -shared -fPIC -x c -o libtable.so -
echo 'extern int table[]; int main(void) { return table[7] != 8; }' >app.c
cc -fno-pie -no-pie -o app app.c -L. -ltable -Wl,-rpath,'$ORIGIN'
echo 'int table[4] = {1, 2, 3, 4};' | cc -shared -fPIC -x c -o libtable.so -
