#!/bin/sh
set -eu

musl-gcc -shared -fPIC -o plugin.so entry.c
cc -o host host.c
