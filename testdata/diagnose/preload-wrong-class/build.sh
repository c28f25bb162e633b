#!/bin/sh
set -eu

cc -shared -fPIC -m32 -nostdlib -o libshim.so entry.c
cc -o app call.c entry.c
