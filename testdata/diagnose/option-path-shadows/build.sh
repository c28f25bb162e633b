#!/bin/sh
set -eu

mkdir -p old new
cc -shared -fPIC -DSTATUS=1 -o old/libentry.so entry.c
cc -shared -fPIC -o new/libentry.so entry.c
cc -o app call.c -Lnew -lentry
ln -s "$(readelf -p .interp app | grep -o '/.*')" ld.so
