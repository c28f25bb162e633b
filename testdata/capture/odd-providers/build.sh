#!/bin/sh
set -eu
cc -shared -fPIC -o libodd.so odd.c
cc -shared -fPIC -o libstrong.so strong.c
cc -shared -fPIC -o libuser.so user.c
cc -O1 -Wall -no-pie -Wl,-Ttext-segment=0x400000 -o app main.c -Wl,--no-as-needed ./libuser.so ./libodd.so ./libstrong.so
