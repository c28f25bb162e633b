#!/bin/sh
set -eu

cc -shared -fPIC -o libentry.so entry.c
cc -o app call.c -L. -lentry -Wl,-rpath,'$ORIGIN'
printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 15000\n' 0 >libentry.so
