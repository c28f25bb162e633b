#!/bin/sh
set -eu

mkdir -p prefix/lib prefix/share
cc -shared -fPIC -Dentry=helper -o prefix/lib/libhelper.so entry.c
cc -shared -fPIC -o prefix/lib/plugin.so relay.c -Lprefix/lib -lhelper
cc -o host host.c
