#!/bin/sh
set -eu

mkdir -p plugin.so
cc -shared -fPIC -o plugin.so/real.so entry.c
cc -o host host.c
