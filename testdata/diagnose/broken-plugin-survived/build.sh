#!/bin/sh
set -eu

cc -shared -fPIC -o export.so relay.c
cc -shared -fPIC -o print.so entry.c
cc -DSTATUS=0 -o app app.c
