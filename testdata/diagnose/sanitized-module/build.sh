#!/bin/sh
set -eu

gcc -fsanitize=address -shared -fPIC -o libfilter.so filter.c
cc -o app host.c
