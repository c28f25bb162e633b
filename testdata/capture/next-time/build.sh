#!/bin/sh
set -eu

cc -shared -fPIC -o first.so clock.c -ldl
cc -shared -fPIC -o second.so clock.c -ldl
cc -o app main.c
