#!/bin/sh
set -e
mkdir -p lib
flags="-O0 -fcf-protection=none -Wl,-z,lazy,-z,relro,--no-as-needed,--enable-new-dtags"
cc $flags -shared -fPIC -o lib/libgreet.so greet.c
cc $flags -shared -fPIC -o lib/libfrench.so french.c
cc $flags -shared -fPIC -o lib/libplugin.so plugin.c -ldl
cc $flags -o app app.c -Llib -lgreet -lfrench -ldl -Wl,-rpath,'$ORIGIN/lib'
