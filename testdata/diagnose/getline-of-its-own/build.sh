#!/bin/sh
set -eu

cc -shared -fPIC -o libentry.so read.c
cc -std=c89 -s -o app call.c getline.c -L. -lentry -Wl,-rpath,'$ORIGIN'
