#!/bin/sh
set -eu
cc -shared -fPIC -o libprivate.so private.c
cc -shared -fPIC -o libglobal.so global.c
cc -O1 -Wall -o app main.c
