#!/bin/sh
set -eu

cc -o shell call.c entry.c -Wl,--dynamic-linker,/lib/ld-musl-vax.so.1
printf '#!%s/shell\n' "$PWD" >script
chmod +x script
