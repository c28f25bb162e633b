#!/bin/sh
set -eu

c++ -shared -fPIC -D_GLIBCXX_USE_CXX11_ABI=0 -o libnames.so names.cpp
c++ -shared -fPIC -o plugin.so plugin.cpp -Wl,--no-as-needed -L. -lnames -Wl,-rpath,'$ORIGIN'
cc -o host host.c
