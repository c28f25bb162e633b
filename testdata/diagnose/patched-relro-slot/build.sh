#!/bin/sh
set -eu

cc -fno-plt -Wl,-z,now,-z,relro -o app app.c
