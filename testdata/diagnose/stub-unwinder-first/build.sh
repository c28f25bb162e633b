#!/bin/sh
set -eu

mkdir lib
cc -shared -fPIC -o lib/libgcc_s.so.1 entry.c
cc -pthread -o app app.c
