#!/bin/sh
set -eu

c++ -shared -fPIC -DLIMIT=1 -Dcheck=other -o libone.so limit.cpp
c++ -shared -fPIC -DLIMIT=2 -Dcheck=entry -o libtwo.so limit.cpp
cc -o app call.c -Wl,--no-as-needed -L. -lone -ltwo -Wl,-rpath,'$ORIGIN'
