#!/bin/sh
set -eu

cc -shared -fPIC -DTABLE -o libhandlers.so handlers.c
cc -no-pie -fno-pie -DSTATUS=3 -o app handler_user.c -L. -lhandlers -Wl,-rpath,'$ORIGIN'
