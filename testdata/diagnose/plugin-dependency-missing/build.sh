#!/bin/sh
set -eu

mkdir deps
cc -shared -fPIC -Dentry=helper -o deps/libhelper.so entry.c
cc -shared -fPIC -o plugin.so relay.c -Ldeps -lhelper
cc -o host host.c
