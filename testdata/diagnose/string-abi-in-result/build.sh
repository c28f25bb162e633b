#!/bin/sh
set -eu

printf '#include <string>\nstd::string title() { return ""; }\n' | c++ -shared -fPIC -D_GLIBCXX_USE_CXX11_ABI=0 -x c++ -o libtitle.so -
c++ -shared -fPIC -o plugin.so plugin.cpp -Wl,--as-needed -L. -ltitle -Wl,-rpath,'$ORIGIN'
cc -o host host.c
