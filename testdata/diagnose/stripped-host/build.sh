#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so relay.c
cc -Dentry=helper -c -o helper.o entry.c
cc -s -o host host.c helper.o
