#!/bin/sh
set -eu

cc -shared -fPIC -Wl,-soname,libopts.so.1 -o libopts.so.1 options.c
cc -shared -fPIC -Wl,-soname,libopts.so.2 -o libopts.so.2 options.c
cc -o app call.c entry.c -Wl,--no-as-needed libopts.so.1 libopts.so.2 -Wl,-rpath,'$ORIGIN'
