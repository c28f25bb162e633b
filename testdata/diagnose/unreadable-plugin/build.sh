#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so entry.c
chmod 0 plugin.so
cc -o app app.c
