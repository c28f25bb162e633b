#!/bin/sh
set -eu

cc -shared -fPIC -Wl,-z,nodelete -o plugin.so entry.c
cc -o reload reload.c
