#!/bin/sh
set -eu

echo 'char arena[1L << 47];' | cc -shared -fPIC -mcmodel=large -nostdlib -x c -o plugin.so -
cc -o host host.c
