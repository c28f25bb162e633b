#!/bin/sh
set -eu

cc -shared -fPIC -o libshim.so entry.c
cc -o app call.c entry.c
