#!/bin/sh
set -eu

cc -o app call.c entry.c
chmod -x app
