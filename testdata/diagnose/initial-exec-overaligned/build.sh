#!/bin/sh
set -eu

echo '__thread char line[8] __attribute__((aligned(4096))); int entry(void) { return line[0]; }' >line.c
cc -shared -fPIC -ftls-model=initial-exec -o plugin.so line.c
cc -o host host.c
