#!/bin/sh
set -eu

mkdir old
cc -shared -fPIC -Wl,-soname,libbase.so.1 -o libbase.so.1 -DNAME=text_open named.c
cc -shared -fPIC -Wl,-soname,libtext.so.1 -o old/libtext.so.1 -DNAME=text_sort named.c
cc -shared -fPIC -Wl,-soname,libtext.so.2 -o libtext.so.2 -DNAME=text_order named.c
cc -o app app.c libbase.so.1 old/libtext.so.1 -Wl,-rpath,'$ORIGIN'
ln -s libtext.so.2 libtext.so.1
