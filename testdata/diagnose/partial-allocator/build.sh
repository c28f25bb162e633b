#!/bin/sh
set -eu

cc -shared -fPIC -fno-builtin -o libentry.so user.c
cc -fno-builtin -o app call.c pool.c -L. -lentry -Wl,-rpath,'$ORIGIN'
