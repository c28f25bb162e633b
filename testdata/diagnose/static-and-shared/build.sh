#!/bin/sh
set -eu

cc -shared -fPIC -Wl,-soname,liboptions.so -o liboptions.so options.c
cc -o app call.c entry.c options.c -Wl,--no-as-needed -L. -loptions -Wl,-rpath,'$ORIGIN'
