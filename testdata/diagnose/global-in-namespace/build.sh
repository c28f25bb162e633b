#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so entry.c
cc -DCOUNT=1 -o app app.c
