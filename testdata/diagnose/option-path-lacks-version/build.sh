#!/bin/sh
set -eu

mkdir -p old new
echo 'V1 { global: *; };' >1.map
echo 'V2 { global: *; };' >2.map
cc -shared -fPIC -Wl,--version-script,1.map -o old/libentry.so entry.c
cc -shared -fPIC -Wl,--version-script,2.map -o new/libentry.so entry.c
cc -o app call.c -Lnew -lentry -Wl,--enable-new-dtags,-rpath,'$ORIGIN/new'
ln -s "$(readelf -p .interp app | grep -o '/.*')" ld.so
