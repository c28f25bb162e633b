#!/bin/sh
set -eu

clang -fsanitize=address -shared -fPIC -o plugin.so entry.c
cc -o host host.c
