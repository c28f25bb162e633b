#!/bin/sh
set -eu

. ./link.sh
lib lib/libone.so
app lib/libone.so "$RUNPATH,/../lib"
