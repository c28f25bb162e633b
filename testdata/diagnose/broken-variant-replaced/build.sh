#!/bin/sh
set -eu

cc -shared -fPIC -o filter_avx2.so relay.c
cc -shared -fPIC -o filter_generic.so entry.c
cc -DSTATUS=0 -o app app.c
