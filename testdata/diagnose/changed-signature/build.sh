#!/bin/sh
set -eu

c++ -shared -fPIC -x c++ -o libentry.so entry.c
c++ -x c++ -o app call.c -L. -lentry -Wl,-rpath,'$ORIGIN'
echo 'int entry(int status) { return status; }' | c++ -shared -fPIC -x c++ -o libentry.so -
