#!/bin/sh
set -eu

cc -shared -fPIC -o libentry.so hook.c
cc -o app call.c status.c -L. -lentry -Wl,-rpath,'$ORIGIN'
