#!/bin/sh
set -eu

cc -shared -fPIC -Dentry=helper -DSTATUS=1 -o libone.so entry.c
cc -shared -fPIC -Dentry=helper -c -o helper.o entry.c
cc -shared -fPIC -o libentry.so relay.c helper.o
cc -o app app.c -Wl,-z,lazy,--no-as-needed -L. -lone -lentry -Wl,-rpath,'$ORIGIN'
