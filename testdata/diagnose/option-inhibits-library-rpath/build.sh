#!/bin/sh
set -eu

. ./link.sh
lib lib/libdeep.so
lib libuser.so -Llib -ldeep "$RUNPATH,\$ORIGIN/lib"
app -L. -luser -Wl,-rpath-link,lib
ln -s "$(readelf -p .interp app | grep -o '/.*')" ld.so
