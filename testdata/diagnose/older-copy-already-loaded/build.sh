#!/bin/sh
set -eu

echo 'V1 { global: *; };' >1.map
echo 'V1 { global: helper; }; V2 { global: *; } V1;' >2.map
echo 'int newer(void) { return 0; }' >newer.c
mkdir old new
cc -shared -fPIC -Dentry=helper -Wl,-soname,libhelper.so.1,--version-script,1.map -o old/libhelper.so.1 entry.c
cc -shared -fPIC -Dentry=helper -Wl,-soname,libhelper.so.1,--version-script,2.map -o new/libhelper.so.1 entry.c newer.c
cc -shared -fPIC -o first.so relay.c old/libhelper.so.1 -Wl,-rpath,'$ORIGIN/old'
cc -shared -fPIC -Dhelper=newer -o second.so relay.c new/libhelper.so.1 -Wl,-rpath,'$ORIGIN/new'
cc -o host host.c
