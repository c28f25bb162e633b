#!/bin/sh
set -eu

. ./link.sh
echo 'int old(void) { return 1; } __asm__(".symver old, entry@V1");' >old.c
echo 'V1 {};' >old.map
lib libfirst.so entry.c
lib libsecond.so old.c -Wl,--version-script=old.map
cc -o app call.c -Wl,--no-as-needed libfirst.so libsecond.so "$RUNPATH,\$ORIGIN"
