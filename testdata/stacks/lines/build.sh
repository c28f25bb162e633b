#!/bin/sh
set -eu
c++ -O2 -g -shared -fPIC -o lib.so lib.cpp
