#!/bin/sh
set -eu

cc -shared -fPIC -o libflags.so flags.c
cc -shared -fPIC -o first.so flag.c entry.c -L. -lflags -Wl,-rpath,'$ORIGIN'
cc -shared -fPIC -Wl,-soname,second.so -o second.so flag.c entry.c -L. -lflags -Wl,-rpath,'$ORIGIN'
cc -o host host.c
