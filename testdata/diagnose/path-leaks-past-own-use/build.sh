#!/bin/sh
set -eu

mkdir bundle system
echo 'V1 { global: entry; };' >old.map
echo 'V1 { global: entry; }; V2 { global: helper; } V1;' >new.map
cc -shared -fPIC -Wl,--version-script=old.map -o bundle/libentry.so entry.c
cc -c -fPIC -Dentry=helper -o helper.o entry.c
cc -shared -fPIC -Wl,--version-script=new.map -o system/libentry.so entry.c helper.o
cc -Dentry=helper -o tool call.c -Lsystem -lentry -Wl,--enable-new-dtags,-rpath,'$ORIGIN/system'
cc -o app app.c -Lbundle -lentry -Wl,--enable-new-dtags,-rpath,'$ORIGIN/system'
