#!/bin/sh
set -eu

c++ -shared -fPIC -o plugin.so plugin.cpp
cc -o reload reload.c
