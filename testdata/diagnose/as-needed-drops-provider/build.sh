#!/bin/sh
set -eu

cc -shared -fPIC -o libentry.so entry.c
cc -o app app.c -Wl,--as-needed -L. -lentry -Wl,-rpath,'$ORIGIN'
