#!/bin/sh
set -eu

cc -shared -fPIC -o libcheck.so check.c
cc -o app call.c entry.c -Wl,--no-as-needed -L. -lcheck -Wl,-rpath,'$ORIGIN'
