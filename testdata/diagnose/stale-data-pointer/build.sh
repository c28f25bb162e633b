#!/bin/sh
set -eu

echo 'const char plugin_name[] = "meter";' | cc -shared -fPIC -x c -o libname.so -
cc -shared -fPIC -o plugin.so entry.c -Wl,--no-as-needed -L. -lname -Wl,-rpath,'$ORIGIN'
cc -o app app.c
