#!/bin/sh
set -eu

cc -shared -fPIC -fno-builtin -o libshim.so shim.c
cc -fno-builtin -o app app.c
