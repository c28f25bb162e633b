#!/bin/sh
set -e
cc -shared -fPIC -o libheld.so lib.c
cc -fno-pic -no-pie -fcf-protection=none -Wl,-z,lazy -o app app.c -L. -lheld -Wl,-rpath,'$ORIGIN'
