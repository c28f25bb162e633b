#!/bin/sh
set -eu

. ./link.sh
app
app -Wl,--dynamic-linker="$(readelf -l app | sed -n 's/.*interpreter: \(.*\)]/\1\r/p')"
