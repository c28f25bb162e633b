#!/bin/sh
set -eu

echo 'int sum(int n) { return n; }' | cc -shared -fPIC -x c -o libsum.so -
c++ -shared -fPIC -o plugin.so plugin.cpp -Wl,--as-needed -L. -lsum -Wl,-rpath,'$ORIGIN'
cc -o host host.c
