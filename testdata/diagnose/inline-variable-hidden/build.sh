#!/bin/sh
set -eu

c++ -std=c++17 -shared -fPIC -fvisibility=hidden -o libcontext.so context.cc
c++ -std=c++17 -o app app.cc -L. -lcontext -Wl,-rpath,'$ORIGIN'
