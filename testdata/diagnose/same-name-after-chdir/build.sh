#!/bin/sh
set -eu

mkdir -p next
cc -shared -fPIC -DSTATUS=1 -o plugin.so entry.c
cc -shared -fPIC -o next/plugin.so entry.c
cc -o app app.c
