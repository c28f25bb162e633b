#!/bin/sh
set -eu

cc -shared -fPIC -pthread -o plugin.so plugin.c
cc -pthread -o app app.c
