#!/bin/sh
set -eu

c++ -shared -fPIC -o libone.so registry.cpp
c++ -shared -fPIC -o libtwo.so registry.cpp
cc -o app call.c entry.c -Wl,--no-as-needed -L. -lone -ltwo -Wl,-rpath,'$ORIGIN'
