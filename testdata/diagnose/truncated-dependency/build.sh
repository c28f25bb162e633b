#!/bin/sh
set -eu

cc -shared -fPIC -o libentry.so entry.c
cc -o app call.c -L. -lentry -Wl,-rpath,'$ORIGIN'
truncate -s 5000 libentry.so
