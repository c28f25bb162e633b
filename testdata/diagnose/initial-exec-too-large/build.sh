#!/bin/sh
set -eu

cc -shared -fPIC -DSIZE=65536 -Dentry=helper -ftls-model=initial-exec -o libpool.so scratch.c
cc -shared -fPIC -o plugin.so relay.c -L. -lpool -Wl,-rpath,'$ORIGIN'
cc -o host host.c
