#!/bin/sh
set -eu

. ./link.sh
cc -shared -fPIC -o auditor.so auditor.c
lib libentry.so entry.c
cc -o app main.c libentry.so -Wl,-z,lazy "$RUNPATH,\$ORIGIN"
