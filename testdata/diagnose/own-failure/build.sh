#!/bin/sh
set -eu

mkdir one two
cc -shared -fPIC -DSTATUS=1 -o one/libentry.so entry.c
cp one/libentry.so two
cc -o app call.c -Lone -lentry -Wl,--no-as-needed -lstdc++ -lm
