#!/bin/sh
set -eu
for name in one two; do
    echo "V_$name { global: *; };" > "$name.map"
    c++ -shared -fPIC -DNAME="$name" -Wl,--version-script,"$name.map" -o "lib$name.so" count.cpp
done
cc -O1 -Wall -Wl,-z,lazy -o app main.c -L. -lone -ltwo -Wl,-rpath,'$ORIGIN'
