#!/bin/sh
set -eu

c++ -O0 -shared -fPIC -Dcheck=other -o libone.so sum.cpp
c++ -O2 -fno-inline -shared -fPIC -Dcheck=entry -o libtwo.so sum.cpp
cc -o app call.c -Wl,--no-as-needed -L. -lone -ltwo -Wl,-rpath,'$ORIGIN'
