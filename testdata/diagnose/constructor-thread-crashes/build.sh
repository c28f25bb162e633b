#!/bin/sh
set -eu

cc -shared -fPIC -pthread -o plugin.so plugin.c
cc -o host host.c
