#!/bin/sh
set -eu

mkdir plugins
cc -shared -fPIC -o plugins/plugin.so entry.c
cc -o app app.c
