#!/bin/sh
set -eu

mkdir -p libs
cc -shared -fPIC -Wl,-soname,libtally.so.1 -o libs/libtally-5f2a91c0.so.1 tally.c
patchelf --set-soname libtally-5f2a91c0.so.1 libs/libtally-5f2a91c0.so.1
patchelf --set-rpath '$ORIGIN' libs/libtally-5f2a91c0.so.1
cc -shared -fPIC -o libfilter.so filter.c libs/libtally-5f2a91c0.so.1 -Wl,-rpath,'$ORIGIN/libs'
llvm-strip-14 libs/libtally-5f2a91c0.so.1
cc -o app host.c
