#!/bin/sh
set -eu
cc -O1 -g -pthread -Wl,-z,lazy -o app main.c -ldl
cc -O1 -g -pthread -Wl,-z,now,-z,relro -o locked main.c -ldl
