#!/bin/sh
set -eu

echo 'V1 { global: *; };' >1.map
cc -shared -fPIC -Wl,--version-script,1.map -o libentry.so entry.c
cc -o app call.c -L. -lentry -Wl,-rpath,'$ORIGIN'
cc -shared -fPIC -o libentry.so unversioned.c
