#!/bin/sh
set -eu

c++ -shared -fPIC -o plugin.so shape.cpp
c++ -rdynamic -Dentry=unused -c shape.cpp
cc -c host.c
c++ -rdynamic -o host host.o shape.o
