#!/bin/sh
set -eu

cc -O1 -fno-builtin -D_FORTIFY_SOURCE=2 -shared -fPIC -o libplayer.so player.c
musl-gcc -o app host.c
