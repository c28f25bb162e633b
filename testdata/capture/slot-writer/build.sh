#!/bin/sh
set -eu
cc -O1 -g -pthread -Wl,-z,lazy -o app main.c -ldl
cc -O1 -g -pthread -Wl,-z,now,-z,relro,-z,common-page-size=65536,-z,max-page-size=65536 -o locked main.c -ldl
