#!/bin/sh
set -eu

cc -o built call.c entry.c
LC_ALL=C sed 's/GLIBC_2/GLIBC_9/g' built >app
chmod +x app
