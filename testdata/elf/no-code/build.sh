#!/bin/sh
set -eu
echo 'const int table[100] = {1};' >data.c
echo 'int main(void) { return 0; }' >main.c
cc -g -shared -nostdlib -o libdata.so data.c
cc -g -o app main.c
cc -g -static -o static main.c
for file in libdata.so app static; do
    objcopy --only-keep-debug $file $file.binutils.debug
    eu-strip -f $file.elfutils.debug $file
done
