#!/bin/sh
set -eu

cc -static -DSTATUS=1 -o app call.c entry.c
