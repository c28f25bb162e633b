#!/bin/sh
set -eu
cc -O1 -shared -fPIC -Wl,-z,lazy -o libgreet.so greet.c
cc -O1 -Wall -Wl,-z,lazy -o app main.c -L. -lgreet -Wl,-rpath,'$ORIGIN'
