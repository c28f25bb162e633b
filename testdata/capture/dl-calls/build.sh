#!/bin/sh
set -eu
cc -O1 -shared -fPIC -Wl,-z,lazy,-soname,libtool.so.1,--version-script,tool.map,--defsym,nothing=0 -o libtool.so.1.2 tool.c
ln -s libtool.so.1.2 libtool.so.1
ln -s libtool.so.1 libtool.so
cc -O1 -shared -fPIC -Wl,-z,lazy -o libbroken.so broken.c
cc -O1 -Wall -Wl,-z,lazy -o app main.c -Wl,--enable-new-dtags,-rpath,'$ORIGIN'
