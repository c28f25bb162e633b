#!/bin/sh
set -eu
cc -O1 -shared -fPIC -o libgreet.so greet.c
cc -O1 -Wall -fno-plt -o app main.c -L. -lgreet -Wl,-rpath,'$ORIGIN'
