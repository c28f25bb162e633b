#!/bin/sh
set -eu

echo 'V1 { global: *; };' >1.map
echo 'V1 { }; V2 { global: *; } V1;' >2.map
mkdir old toolchain
cc -shared -fPIC -Wl,--version-script,1.map -o old/libentry.so entry.c
cc -shared -fPIC -Wl,--version-script,2.map -o toolchain/libentry.so entry.c
cc -o app call.c -Ltoolchain -lentry -Wl,--disable-new-dtags,-rpath,'$ORIGIN/old'
