#!/bin/sh
set -eu

mkdir lib32 lib64
cc -shared -fPIC -m32 -nostdlib -o lib32/libentry.so entry.c
cc -shared -fPIC -o lib64/libentry.so entry.c
cc -o app call.c -Llib64 -lentry
