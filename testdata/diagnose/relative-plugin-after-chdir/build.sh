#!/bin/sh
set -eu

mkdir data
cc -shared -fPIC -o plugin.so entry.c
cc -o app app.c
