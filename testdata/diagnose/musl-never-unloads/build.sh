#!/bin/sh
set -eu

musl-gcc -shared -fPIC -o plugin.so entry.c
musl-gcc -o reload reload.c
