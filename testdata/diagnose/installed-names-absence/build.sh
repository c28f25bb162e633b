#!/bin/sh
set -eu

mkdir -p prefix/bin prefix/share
cc -o prefix/bin/app app.c
