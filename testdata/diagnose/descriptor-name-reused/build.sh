#!/bin/sh
set -eu

cc -shared -fPIC -DSTATUS=1 -o first.so entry.c
cc -shared -fPIC -o second.so entry.c
cc -o app app.c
