#!/bin/sh
set -eu

echo 'int measure(const char *) { return 0; }' | c++ -shared -fPIC -x c++ -o libsize.so -
c++ -shared -fPIC -o plugin.so plugin.cpp -Wl,--no-as-needed -L. -lsize -Wl,-rpath,'$ORIGIN'
cc -o host host.c
