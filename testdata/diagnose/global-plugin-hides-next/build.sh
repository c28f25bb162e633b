#!/bin/sh
set -eu

cc -shared -fPIC -Dentry=helper -DSTATUS=1 -c -o odd.o entry.c
cc -shared -fPIC -Dentry=helper -c -o even.o entry.c
cc -shared -fPIC -o one.so entry.c odd.o
cc -shared -fPIC -o two.so relay.c even.o
sed 's/RTLD_NOW/RTLD_NOW | RTLD_GLOBAL/' host.c | cc -x c -o host -
