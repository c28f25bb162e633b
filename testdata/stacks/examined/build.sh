#!/bin/sh
set -eu
cc -O1 -g -shared -fPIC -o plugin.so plugin.c
cc -O1 -g -pthread -Wl,-z,lazy -o app app.c -ldl
