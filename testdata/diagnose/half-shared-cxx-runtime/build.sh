#!/bin/sh
set -eu

c++ -shared -fPIC -static-libstdc++ -Wl,-Bsymbolic-functions -o plugin.so plugin.cpp
c++ -o app app.cpp
