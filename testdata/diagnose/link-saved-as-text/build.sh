#!/bin/sh
set -eu

cc -shared -fPIC -Wl,-soname,libentry.so.1 -o libentry.so.1.0 entry.c
cc -o app call.c libentry.so.1.0 -Wl,-rpath,'$ORIGIN'
printf libentry.so.1.0 >libentry.so.1
