#!/bin/sh
set -eu
. ./link.sh
lib own/liba.so
app own/liba.so $RUNPATH,'$ORIGIN/$LIB:$ORIGIN/by/${PLATFORM}/cpu:/absent/$ORIGINAL:$ORIGIN/own'
