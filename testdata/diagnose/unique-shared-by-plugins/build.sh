#!/bin/sh
set -eu

c++ -shared -fPIC -o one.so counter.cpp
cp one.so two.so
cc -o host host.c
