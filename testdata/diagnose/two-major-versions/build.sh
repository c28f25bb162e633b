#!/bin/sh
set -eu

cc -shared -fPIC -Dentry=helper -DSTATUS=1 -Wl,-soname,libhelper.so.1 -o libhelper.so.1 entry.c
cc -shared -fPIC -Dentry=helper -Wl,-soname,libhelper.so.2 -o libhelper.so.2 entry.c
cc -shared -fPIC -o libentry.so relay.c libhelper.so.2 -Wl,-rpath,'$ORIGIN'
cc -o app call.c -Wl,--no-as-needed -L. -lentry libhelper.so.1 -Wl,-rpath,'$ORIGIN'
