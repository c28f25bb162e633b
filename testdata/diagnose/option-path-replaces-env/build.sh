#!/bin/sh
set -eu

mkdir -p lib
cc -shared -fPIC -o lib/libentry.so entry.c
cc -o app call.c -Llib -lentry
ln -s "$(readelf -p .interp app | grep -o '/.*')" ld.so
