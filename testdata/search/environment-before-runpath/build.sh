#!/bin/sh
set -eu
. ./link.sh
lib own/liba.so
lib env/liba.so
app own/liba.so $RUNPATH,'$ORIGIN/own'
