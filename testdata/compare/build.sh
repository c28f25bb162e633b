#!/bin/sh
set -e
mkdir -p lib old
library="-shared -fPIC -Wl,-z,lazy,--build-id greet.c"
cc $library -DSTATUS=0 -o lib/libgreet.so
cc $library -DSTATUS=1 -o lib/libextra.so
cc $library -DSTATUS=0 -Dgreet=hail -o old/libgreet.so
cc -o app app.c -Llib -lgreet -ldl -Wl,-z,lazy,--enable-new-dtags,-rpath,'$ORIGIN/lib'
