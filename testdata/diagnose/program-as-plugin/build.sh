#!/bin/sh
set -eu

cc -fPIE -pie -o plugin.so call.c entry.c
cc -o host host.c
