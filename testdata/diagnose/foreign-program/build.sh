#!/bin/sh
set -eu

cc -o app call.c entry.c
# Stand in for a cross compiler: set e_machine (offset 18) to 183.
printf '\267\000' | dd of=app bs=1 seek=18 conv=notrunc status=none
