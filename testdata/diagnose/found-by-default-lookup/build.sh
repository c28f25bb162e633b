#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so entry.c
sed 's/dlsym(plugin/dlsym(RTLD_DEFAULT/' reload.c | cc -D_GNU_SOURCE -x c -o reload -
