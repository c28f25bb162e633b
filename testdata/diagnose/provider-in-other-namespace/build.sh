#!/bin/sh
set -eu

cc -shared -fPIC -Dentry=helper -o libhelper.so entry.c
cc -shared -fPIC -o plugin.so relay.c
cc -o app app.c -Wl,--no-as-needed -L. -lhelper -Wl,-rpath,'$ORIGIN'
