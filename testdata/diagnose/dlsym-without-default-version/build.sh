#!/bin/sh
set -eu

echo 'V1 { global: entry; local: *; };' >plugin.map
cc -shared -fPIC -Wl,--version-script=plugin.map -o plugin.so old.c
cc -D_GNU_SOURCE -o host host.c
