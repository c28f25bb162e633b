#!/bin/sh
set -eu
cc -shared -fPIC -DCALL=getpid -o libone.so part.c
cc -shared -fPIC -DCALL=getuid -o libtwo.so part.c
touch -r libone.so libtwo.so
cc -O1 -Wall -o app main.c
