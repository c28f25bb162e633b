#!/bin/sh
set -eu

. ./link.sh
lib libold.so
lib plugin.so relay.c libold.so "$RUNPATH,\$ORIGIN"
cc -o host host.c
