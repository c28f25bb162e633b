#!/bin/sh
set -eu
. ./link.sh
lib own/libb.so
lib own/liba.so own/libb.so
app own/liba.so own/libb.so $RUNPATH,'$ORIGIN/own'
