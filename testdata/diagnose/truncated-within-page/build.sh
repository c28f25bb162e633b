#!/bin/sh
set -eu

echo 'int table[64] = {[63] = 1}; int entry(void) { return table[63] != 1; }' | cc -shared -fPIC -x c -o libentry.so -
cc -o app call.c -L. -lentry -Wl,-rpath,'$ORIGIN'
end=$(readelf -lW libentry.so | awk '$1 == "LOAD" { end = $2 "+" $5 } END { print end }')
truncate -s $(($end - 8)) libentry.so
