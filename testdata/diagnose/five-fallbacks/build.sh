#!/bin/sh
set -eu

cc -shared -fPIC -o driver.so relay.c
cc -DSTATUS=0 -o app app.c
