#!/bin/sh
set -eu

mkdir -p tables columns
cc -shared -fPIC -o tables/lib.so entry.c
cc -shared -fPIC -o columns/lib.so relay.c
cc -o app app.c
