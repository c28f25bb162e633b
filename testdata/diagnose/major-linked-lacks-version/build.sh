#!/bin/sh
set -eu

mkdir old
echo 'V1 { global: *; };' >1.map
echo 'V2 { global: *; };' >2.map
cc -shared -fPIC -Wl,-soname,libentry.so.1,--version-script,1.map -o old/libentry.so.1 entry.c
cc -shared -fPIC -Wl,-soname,libentry.so.2,--version-script,2.map -o libentry.so.2 entry.c
cc -o app call.c old/libentry.so.1 -Wl,-rpath,'$ORIGIN:$ORIGIN/old'
ln -s libentry.so.2 libentry.so.1
