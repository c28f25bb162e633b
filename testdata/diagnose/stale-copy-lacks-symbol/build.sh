#!/bin/sh
set -eu

mkdir old new
cc -shared -fPIC -Dentry=former -o old/libentry.so entry.c
cc -shared -fPIC -o new/libentry.so entry.c
cc -o app call.c -Lnew -lentry -Wl,-z,now,--enable-new-dtags,-rpath,'$ORIGIN/new'
