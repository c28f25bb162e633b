#!/bin/sh
set -eu

mkdir -p lib/glibc-hwcaps/x86-64-v2
cc -shared -fPIC -DSTATUS=1 -o lib/glibc-hwcaps/x86-64-v2/libentry.so entry.c
cc -shared -fPIC -o lib/libentry.so entry.c
cc -o app call.c -Llib -lentry -Wl,-rpath,'$ORIGIN/lib'
