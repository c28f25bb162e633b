#!/bin/sh
set -eu

mkdir -p lib
cc -shared -fPIC -o lib/libentry.so entry.c
cc -o app call.c -Llib -lentry -Wl,--enable-new-dtags,-rpath,'$ORIGIN/lib'
ln -s "$(readelf -p .interp app | grep -o '/.*')" ld.so
