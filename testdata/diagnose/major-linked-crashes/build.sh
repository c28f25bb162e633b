#!/bin/sh
set -eu

mkdir old
cc -shared -fPIC -Wl,-soname,libentry.so.1 -o old/libentry.so.1 entry.c
cc -shared -fPIC -Wl,-soname,libentry.so.2 -o libentry.so.2 next.c
cc -o app call.c old/libentry.so.1 -Wl,-rpath,'$ORIGIN'
ln -s libentry.so.2 libentry.so.1
