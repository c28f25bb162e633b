#!/bin/sh
set -eu

mkdir -p old lib
for name in one two entry; do
    cc -shared -fPIC -Dentry=$name -DSTATUS=1 -o old/lib$name.so entry.c
    cc -shared -fPIC -Dentry=$name -o lib/lib$name.so entry.c
done
cc -o app call.c -Wl,--no-as-needed -Llib -lone -ltwo -lentry -Wl,--enable-new-dtags,-rpath,'$ORIGIN/lib'
