#!/bin/sh
set -eu

cc -shared -fPIC -Wl,-soname,libentry.so.1 -o libentry.so.1.4.2 entry.c
cc -o app call.c libentry.so.1.4.2 -Wl,-rpath,'$ORIGIN'
