#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so entry.c
cc -o app app.c
