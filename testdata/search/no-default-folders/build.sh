#!/bin/sh
set -eu
. ./link.sh
lib liba.so -lm -Wl,-z,nodefaultlib
app liba.so $RUNPATH,'$ORIGIN'
