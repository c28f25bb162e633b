#!/bin/sh
set -eu

mkdir old new
cc -shared -fPIC -Dentry=helper -DSTATUS=1 -Wl,-soname,libhelper.so.1 -o old/libhelper.so.1 entry.c
cc -shared -fPIC -Dentry=helper -Wl,-soname,libhelper.so.1 -o new/libhelper.so.1 entry.c
cc -shared -fPIC -o first.so entry.c -Wl,--no-as-needed old/libhelper.so.1 -Wl,-rpath,'$ORIGIN/old'
cc -shared -fPIC -o second.so relay.c new/libhelper.so.1 -Wl,-rpath,'$ORIGIN/new'
cc -o host host.c
