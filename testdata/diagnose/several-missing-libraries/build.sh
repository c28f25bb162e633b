#!/bin/sh
set -eu

cc -shared -fPIC -o libentry.so entry.c
cc -shared -fPIC -o libother.so entry.c
cc -o app call.c -Wl,--no-as-needed -L. -lentry -lother
rm libentry.so libother.so
