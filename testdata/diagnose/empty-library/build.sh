#!/bin/sh
set -eu

cc -shared -fPIC -o libentry.so entry.c
cc -o app call.c -L. -lentry -Wl,-rpath,'$ORIGIN'
: >libentry.so
