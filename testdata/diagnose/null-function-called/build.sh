#!/bin/sh
set -eu

cc -shared -fPIC -Dentry=begin -o plugin.so entry.c
cc -o app app.c
