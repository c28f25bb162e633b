#!/bin/sh
set -eu

. ./link.sh
echo 'int helper(void) { return STATUS; }' >helper.c
lib libimage12.so.0 helper.c -DSTATUS=1
lib libimage16.so.16 helper.c -DSTATUS=0
lib plugin.so relay.c libimage16.so.16 "$RUNPATH,\$ORIGIN"
cc -o host host.c -Wl,--no-as-needed libimage12.so.0 "$RUNPATH,\$ORIGIN"
