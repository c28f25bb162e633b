#!/bin/sh
set -eu

cc -shared -fPIC -Wl,-Bsymbolic -o liblevel.so level.c
cc -no-pie -fno-pie -o app app.c -L. -llevel -Wl,-rpath,'$ORIGIN'
