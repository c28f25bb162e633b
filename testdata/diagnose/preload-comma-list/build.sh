#!/bin/sh
set -eu

cc -shared -fPIC -o libone.so entry.c
cc -o app call.c entry.c
cp libone.so libtwo.so
