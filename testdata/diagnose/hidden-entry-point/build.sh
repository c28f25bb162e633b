#!/bin/sh
set -eu

cc -shared -fPIC -fvisibility=hidden -o plugin.so entry.c
cc -o host host.c
