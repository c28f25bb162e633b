#!/bin/sh
set -eu

cc -shared -fPIC -Wl,-soname,libentry.so.1 -o libentry.so.1 entry.c
printf '/* GNU ld script\n   Use the shared library, but some functions are only in the static one. */\nGROUP ( libentry.so.1 )\n' >libentry.so
cc -o host host.c -Wl,-rpath,'$ORIGIN'
