#!/bin/sh
set -eu
cc -O2 -g -shared -fPIC -o plugin.so plugin.c
cc -O2 -g -pthread -o app app.c -ldl
