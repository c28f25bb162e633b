#!/bin/sh
set -eu

cc -shared -fPIC -o libre.so re.c
cc -shared -fPIC -o libentry.so user.c -L. -lre -Wl,-rpath,'$ORIGIN'
cc -o app call.c -L. -lentry -Wl,-rpath,'$ORIGIN'
