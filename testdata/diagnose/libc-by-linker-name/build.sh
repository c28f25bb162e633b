#!/bin/sh
set -eu

mkdir musl
cc -shared -fPIC -nostdlib -o musl/libc.so entry.c
cc -o host host.c
