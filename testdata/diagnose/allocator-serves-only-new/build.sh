#!/bin/sh
set -eu

c++ -shared -fPIC -o plugin.so plugin.cpp -l:libtcmalloc_minimal.so.4
cc -o host host.c
