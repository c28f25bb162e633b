#!/bin/sh
set -eu

cc -shared -fPIC -Wl,--no-as-needed -o plugin.so entry.c
cc -DCOUNT=15 -o app app.c
