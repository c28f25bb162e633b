#!/bin/sh
set -eu

name=_Z1f$(head -c 100000 /dev/zero | tr '\0' P)i
echo "int $name(void); int entry(void) { return $name(); }" >deep.c
cc -shared -fPIC -o plugin.so deep.c
cc -o host host.c
