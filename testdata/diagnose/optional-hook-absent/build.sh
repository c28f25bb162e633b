#!/bin/sh
set -eu

cc -shared -fPIC -DSTATUS=1 -o plugin.so entry.c
cc -o app app.c
