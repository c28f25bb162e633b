#!/bin/sh
set -eu

mkdir -p lib
cc -shared -fPIC -o lib/plugin.so entry.c
cc -shared -fPIC -o wrap.so wrap.c
cc -o host host.c -Wl,--enable-new-dtags,-rpath,'$ORIGIN/lib'
