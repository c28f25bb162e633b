#!/bin/sh
set -eu

clang++ -stdlib=libc++ -shared -fPIC -o plugin.so plugin.cc
clang++ -stdlib=libc++ -o app app.cc
