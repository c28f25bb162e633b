#!/bin/sh
set -eu

cc -shared -fPIC -Wl,-z,nodlopen -o plugin.so entry.c
cc -o host host.c
