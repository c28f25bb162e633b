#!/bin/sh
set -eu

. ./link.sh
lib libentry.so
app
ln -s "$(readelf -p .interp app | grep -o '/.*')" ld.so
