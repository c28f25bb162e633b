#!/bin/sh
set -eu

cc -c entry.c
ar rc plugin.so entry.o
cc -o host host.c
