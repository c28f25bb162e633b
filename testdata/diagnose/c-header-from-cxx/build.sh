#!/bin/sh
set -eu

cc -shared -fPIC -Dentry=helper -o libhelper.so entry.c
c++ -shared -fPIC -o plugin.so plugin.cpp -Wl,--no-as-needed -L. -lhelper -Wl,-rpath,'$ORIGIN'
cc -o host host.c
