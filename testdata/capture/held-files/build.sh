#!/bin/sh
set -eu

cc -shared -fPIC -o one.so library.c
cc -shared -fPIC -o two.so library.c -DOTHER
cc -shared -fPIC -o broken.so library.c -DBROKEN
cc -g -o large library.c -DPROGRAM -ldl
cc -Wall -o app main.c -ldl
