#!/bin/sh
set -eu

c++ -O2 -shared -fPIC -o first.so plugin.cpp
c++ -O2 -shared -fPIC -o second.so plugin.cpp
cc -O1 -Wall -o app main.c
