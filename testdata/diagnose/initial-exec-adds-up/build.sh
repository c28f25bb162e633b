#!/bin/sh
set -eu

cc -shared -fPIC -DSIZE=1400 -ftls-model=initial-exec -o large.so scratch.c
cc -shared -fPIC -DSIZE=600 -ftls-model=initial-exec -o small.so scratch.c
cc -o host host.c
