#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so relay.c
seq 100 >README
cc -o app app.c
