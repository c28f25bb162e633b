#!/bin/sh
set -eu

musl-gcc -static -s -o app app.c
