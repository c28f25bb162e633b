#!/bin/sh
set -eu

cc -shared -fPIC -Wl,-soname,libentry.so.1 -o libentry.so.1 entry.c
cc -shared -fPIC -Wl,-soname,libentry.so.2 -o libentry.so.2 -DSTATUS=1 entry.c
cc -o app call.c libentry.so.1 -Wl,-rpath,'$ORIGIN'
ln -sf libentry.so.2 libentry.so.1
