#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so plugin.c
cc -o host host.c
