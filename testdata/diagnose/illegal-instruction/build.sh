#!/bin/sh
set -eu

cc -shared -fPIC -DNATIVE -o plugin.so entry.c tuned.c
cc -o host host.c
