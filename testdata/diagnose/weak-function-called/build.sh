#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so hook.c
cc -o host host.c
