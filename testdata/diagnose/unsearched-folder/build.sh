#!/bin/sh
set -eu

mkdir bin lib
cc -shared -fPIC -Wl,-soname,libentry.so.1 -o lib/libentry.so.1 entry.c
cc -o bin/app call.c lib/libentry.so.1
