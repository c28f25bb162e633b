#!/bin/sh
set -eu

cc -shared -fPIC -fno-builtin -o plugin.so plugin.c
cc -o host host.c
