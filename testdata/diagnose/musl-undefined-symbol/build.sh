#!/bin/sh
set -eu

musl-gcc -shared -fPIC -o plugin.so relay.c
musl-gcc -Dentry=helper -c -o helper.o entry.c
musl-gcc -o host host.c helper.o
