#!/bin/sh
set -eu

cc -shared -fPIC -Dentry=shim -o libshim.so entry.c
cc -fsanitize=address -o app call.c entry.c
