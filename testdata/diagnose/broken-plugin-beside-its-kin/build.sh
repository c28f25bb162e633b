#!/bin/sh
set -eu

cc -shared -fPIC -o mod_export.so relay.c
cc -shared -fPIC -o mod_print.so entry.c
cc -DSTATUS=0 -o app app.c
