#!/bin/sh
set -eu

musl-gcc -o app call.c entry.c
