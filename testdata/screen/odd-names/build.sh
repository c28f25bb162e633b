#!/bin/sh
set -e
cc -O0 -shared -fPIC -Wl,-z,lazy -o "$(printf 'lib\033]0;title\a\n漢字漢字漢字漢字漢字漢字\377.so')" library.c
cc -o app app.c -ldl
