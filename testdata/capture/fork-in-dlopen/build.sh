#!/bin/sh
set -eu

cc -shared -fPIC -o library.so library.c
cc -Wall -o app main.c -ldl
