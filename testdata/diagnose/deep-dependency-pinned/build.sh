#!/bin/sh
set -eu

. ./link.sh
lib libstate.so -Wl,-z,nodelete
lib libmiddle.so libstate.so "$RUNPATH,\$ORIGIN"
lib plugin.so libmiddle.so "$RUNPATH,\$ORIGIN"
cc -o app app.c
