#!/bin/sh
set -eu

mkdir lib
musl-gcc -shared -fPIC -o lib/libentry.so entry.c
musl-gcc -o app call.c -Llib -lentry
