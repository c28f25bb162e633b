#!/bin/sh
set -eu

. ./link.sh
app /usr/lib/x86_64-linux-gnu/libfakeroot/libfakeroot-0.so
ln -s "$(readelf -p .interp app | grep -o '/.*')" ld.so
