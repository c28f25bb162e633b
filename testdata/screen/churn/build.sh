#!/bin/sh
set -e
cc -shared -fPIC -Wl,-z,lazy -o libplugin.so plugin.c
cc -o app app.c -ldl
