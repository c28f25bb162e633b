#!/bin/sh
set -eu

cc -static -o app app.c 2>/dev/null
