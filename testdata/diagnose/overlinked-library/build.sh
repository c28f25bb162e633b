#!/bin/sh
set -eu

cc -shared -fPIC -Dentry=spare -o libspare.so entry.c
cc -shared -fPIC -o libentry.so entry.c -Wl,--no-as-needed -L. -lspare -Wl,-rpath,'$ORIGIN'
cc -o app call.c -L. -lentry -Wl,-rpath,'$ORIGIN'
