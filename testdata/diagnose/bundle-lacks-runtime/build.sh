#!/bin/sh
set -eu

mkdir lib sdk
echo 'GCC_99 { global: *; };' >sdk.map
cc -shared -fPIC -nostdlib -Wl,-soname,libgcc_s.so.1,--version-script,sdk.map -o sdk/libgcc_s.so.1 -Dentry=helper entry.c
cc -shared -fPIC -o lib/libentry.so relay.c sdk/libgcc_s.so.1 -Wl,-rpath,'$ORIGIN'
cc -o app call.c -Llib -lentry -Wl,-rpath,'$ORIGIN/lib',--allow-shlib-undefined
mv sdk/libgcc_s.so.1 sdk/runtime
