#!/bin/sh
set -eu

mkdir lib
cc -shared -fPIC -o lib/libentry.so entry.c
cc -o app call.c -Llib -lentry -Wl,-rpath,RIGIN/lib
