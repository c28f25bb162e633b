#!/bin/sh
set -eu

c++ -shared -fPIC -o plugin.so plugin.cpp
c++ -o app app.cpp
