#!/bin/sh
set -eu

cc -shared -fPIC -Wl,-soname,libentry.so.1 -o libentry.so.1.0 entry.c
ln -s libentry.so.1.0 libentry.so.1
cc -o app call.c libentry.so.1 -Wl,-rpath,'$ORIGIN'
rm libentry.so.1.0
