#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so plugin.c state.c
cc -o app app.c state.c
