#!/bin/sh
set -eu
for name in two six ten; do
    cc -shared -fPIC -o "lib$name.so" plugin.c
done
cc -shared -fPIC -o libone.so plugin.c -Wl,--no-as-needed ./libtwo.so
cc -O1 -Wall -o app main.c
