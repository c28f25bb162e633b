#!/bin/sh
set -eu

mkdir old new
cc -shared -fPIC -DSTATUS=1 -o old/libentry.so entry.c
cc -shared -fPIC -o new/libentry.so entry.c
cc -o app call.c -Lold -lentry -Wl,--disable-new-dtags,-rpath,'$ORIGIN/old'
