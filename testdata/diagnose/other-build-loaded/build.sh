#!/bin/sh
set -eu

mkdir -p fast plain
cc -shared -fPIC -o fast/driver.so relay.c
cc -shared -fPIC -o plain/driver.so entry.c
cc -DSTATUS=1 -o app app.c
