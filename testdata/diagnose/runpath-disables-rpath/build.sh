#!/bin/sh
set -eu

mkdir lib
cc -shared -fPIC -Dentry=helper -o lib/libhelper.so entry.c
cc -shared -fPIC -o lib/libentry.so relay.c -Llib -lhelper -Wl,--enable-new-dtags,-rpath,/nowhere
cc -o app call.c -Llib -lentry -Wl,-rpath-link,lib,--disable-new-dtags,-rpath,'$ORIGIN/lib'
