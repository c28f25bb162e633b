#!/bin/sh
set -eu

mkdir 'my tools'
cc -shared -fPIC -o 'my tools/libshim.so' entry.c
cc -o app call.c entry.c
