#!/bin/sh
set -eu

cc -shared -fPIC -Wl,-Bsymbolic-functions -o libhandlers.so handlers.c
cc -no-pie -fno-pie -o app handler_user.c -L. -lhandlers -Wl,-rpath,'$ORIGIN'
