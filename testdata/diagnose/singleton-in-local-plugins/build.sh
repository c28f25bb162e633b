#!/bin/sh
set -eu

c++ -shared -fPIC -fno-gnu-unique -DWANTED=1 -o one.so count.cpp
c++ -shared -fPIC -fno-gnu-unique -DWANTED=2 -o two.so count.cpp
cc -o host host.c
