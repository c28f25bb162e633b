#!/bin/sh
set -eu

# The two are alike, so the second fits the hole that the first leaves.
echo 'int entry(void) { return 0; }' | cc -shared -fPIC -x c -o plugin.so -
echo 'int other(void) { return 0; }' | cc -shared -fPIC -x c -o successor.so -
cc -o app app.c
