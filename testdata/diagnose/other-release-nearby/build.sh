#!/bin/sh
set -eu

echo 'int log_line(void) { return 0; }' >api.c
cc -shared -fPIC -Dentry=helper -c entry.c
cc -shared -fPIC -o libhost.so.2 api.c entry.o
cc -shared -fPIC -o plugin.so plugin.c
cc -rdynamic -o host host.c api.c
