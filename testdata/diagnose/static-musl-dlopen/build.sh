#!/bin/sh
set -eu

musl-gcc -shared -fPIC -o libfilter.so filter.c
musl-gcc -static -o app host.c
