#!/bin/sh
set -eu

echo 'V1 { global: *; };' >1.map
echo 'V1 { }; V2 { global: *; } V1;' >2.map
mkdir -p old lib
cc -shared -fPIC -Wl,-soname,libentry.so,--version-script,1.map -o old/libentry.so entry.c
cc -shared -fPIC -Wl,-soname,libentry.so,--version-script,2.map -o lib/libentry.so entry.c
cc -o app call.c -Llib -lentry -Wl,-rpath,'$ORIGIN/lib'
