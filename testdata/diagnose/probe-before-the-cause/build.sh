#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so relay.c
cc -o app app.c
