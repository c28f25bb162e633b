#!/bin/sh
set -eu

. ./link.sh
lib libreal.so entry.c
lib libfilter.so entry.c -DSTATUS=1 -Wl,--filter=libreal.so,--auxiliary=libabsent.so "$RUNPATH,\$ORIGIN"
cc -o app call.c libfilter.so "$RUNPATH,\$ORIGIN"
