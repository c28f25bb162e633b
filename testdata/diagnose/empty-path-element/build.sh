#!/bin/sh
set -eu

mkdir old new
cc -shared -fPIC -DSTATUS=1 -o old/libentry.so entry.c
cc -shared -fPIC -o new/libentry.so entry.c
mv old/libentry.so .
cc -o app call.c -Lnew -lentry
