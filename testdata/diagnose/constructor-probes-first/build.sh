#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so set_up.c
cc -o host host.c
