#!/bin/sh
set -eu

. ./link.sh
for name in outer inner; do
    lib lib$name-base.so entry.c
    lib $name.so caller.c lib$name-base.so "$RUNPATH,\$ORIGIN"
done
cc -o app main.c -ldl
