#!/bin/sh
set -eu

echo 'INPUT(libentry.so.1)' >libentry.so
cc -o host host.c
