#!/bin/sh
set -eu

mkdir -p prefix/lib prefix/share
cc -shared -fPIC -Dentry=helper -Wl,-soname,libhelper.so.1 -o absent.so entry.c
cc -shared -fPIC -o prefix/lib/export.so relay.c absent.so
rm absent.so
cc -shared -fPIC -o prefix/lib/libcore.so core.c
cc -o app call.c -Lprefix/lib -lcore -Wl,-rpath,'$ORIGIN/prefix/lib'
