#!/bin/sh
set -eu

for name in libstate.so libstate-ab12.so; do
    cc -shared -fPIC -Wl,-soname,$name -o $name state.c
done
cc -shared -fPIC -o writer.so writer.c libstate.so -Wl,-rpath,'$ORIGIN'
cc -shared -fPIC -o reader.so reader.c libstate-ab12.so -Wl,-rpath,'$ORIGIN'
cc -o host host.c
