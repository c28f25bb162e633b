#!/bin/sh
set -eu

mkdir lib
cc -shared -fPIC -o lib/libentry.so entry.c
cc -o app app.c
