#!/bin/sh
set -eu

mkdir build
cc -shared -fPIC -o build/libentry.so entry.c
cc -o app call.c build/libentry.so -Wl,-rpath,'$ORIGIN'
mv build/libentry.so .
