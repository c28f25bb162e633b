#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so plugin.c
cc -rdynamic -o host host.c api.c
