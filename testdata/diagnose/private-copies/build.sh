#!/bin/sh
set -eu

for name in first second; do
    cc -shared -fPIC -Wl,-soname,libtally-$name.so.1 -o libtally-$name.so.1 tally.c
    cc -shared -fPIC -o lib$name.so filter.c libtally-$name.so.1 -Wl,-rpath,'$ORIGIN'
done
cc -o app host.c
