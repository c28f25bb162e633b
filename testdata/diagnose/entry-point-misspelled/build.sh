#!/bin/sh
set -eu

cc -shared -fPIC -Dentry=Entry -o plugin.so entry.c
cc -o host host.c
