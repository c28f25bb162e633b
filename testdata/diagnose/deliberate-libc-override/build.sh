#!/bin/sh
set -eu

cc -shared -fPIC -o libentry.so stamp.c
cc -o app call.c fakes.c -L. -lentry -Wl,-rpath,'$ORIGIN'
