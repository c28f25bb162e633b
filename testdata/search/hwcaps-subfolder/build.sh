#!/bin/sh
set -eu
. ./link.sh
lib own/liba.so
lib own/glibc-hwcaps/x86-64-v2/liba.so
app own/liba.so $RUNPATH,'$ORIGIN/own'
