#!/bin/sh
set -eu

cc -shared -fPIC -Dentry=helper -c -o helper.o entry.c
cc -shared -fPIC -o core.so entry.c helper.o
cc -shared -fPIC -o plugin.so relay.c
cc -o host host.c
