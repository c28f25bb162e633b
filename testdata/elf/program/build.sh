#!/bin/sh
set -eu
cc -O0 -o app app.c
