#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so relay.c
cc -Dentry=helper -c entry.c
cc -static -rdynamic -o host host.c entry.o 2>/dev/null
