#!/bin/sh
set -eu

cc -shared -fPIC -o libentry.so entry.c
cc -o host host.c -Wl,-rpath,'$ORIGIN'
