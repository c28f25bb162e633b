#!/bin/sh
set -eu
cc -O0 -fPIC -c lib.c
cc -shared -o libsample.so lib.o -Wl,--build-id,-soname,libsample.so.1,--version-script=lib.map,-z,relro,-rpath,'$ORIGIN/sub'
