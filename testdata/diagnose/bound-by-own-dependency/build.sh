#!/bin/sh
set -eu

. ./link.sh
echo 'int helper(void) { return 0; }' >helper.c
lib libruntime.so relay.c helper.c -Wl,-z,nodelete
lib plugin.so entry.c helper.c libruntime.so "$RUNPATH,\$ORIGIN"
cc -o reload reload.c
