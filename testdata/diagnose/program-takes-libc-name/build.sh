#!/bin/sh
set -eu

cc -shared -fPIC -o libentry.so user.c
cc -o app call.c group.c -L. -lentry -Wl,-rpath,'$ORIGIN'
