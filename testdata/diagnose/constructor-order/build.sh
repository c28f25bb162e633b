#!/bin/sh
set -eu

cc -shared -fPIC -o libtable.so table.c
cc -shared -fPIC -o libuser.so user.c
cc -o app call.c entry.c -Wl,--no-as-needed -L. -ltable -luser -Wl,-rpath,'$ORIGIN'
