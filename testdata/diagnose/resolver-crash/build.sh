#!/bin/sh
set -eu

cc -shared -fPIC -o libentry.so dispatch.c
cc -o app call.c -L. -lentry -Wl,-z,now -Wl,-rpath,'$ORIGIN'
