#!/bin/sh
set -eu

cc -shared -fPIC -nostdlib -o plugin.so entry.c
cc -DCOUNT=20 -o app app.c
