#!/bin/sh
set -eu
. ./link.sh
lib first/liba.so
lib second/liba.so
printf '\363\000' | dd of=first/liba.so bs=1 seek=18 conv=notrunc status=none
app second/liba.so $RUNPATH,'$ORIGIN/first:$ORIGIN/second'
