#!/bin/sh
set -eu

cc -shared -fPIC -o libtable.so table.c pool.c
cc -o app host.c
