#!/bin/sh
set -eu

echo 'extern char **environ; int entry(void) { return environ == 0; }' | cc -shared -fPIC -x c -o plugin.so -
echo 'extern char **environ; char **variables(void) { return environ; }' >variables.c
sed 's/RTLD_NOW/RTLD_NOW | RTLD_DEEPBIND/' host.c >deep.c
cc -D_GNU_SOURCE -fno-pie -no-pie -o host deep.c variables.c
