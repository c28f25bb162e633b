#!/bin/sh
set -eu

mkdir -p staged
cc -shared -fPIC -o staged/libentry.so entry.c
cc -o app app.c
