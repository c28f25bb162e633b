#!/bin/sh
set -eu
. ./link.sh
lib top/libb.so
lib own/libb.so
lib top/liba.so own/libb.so $RUNPATH,'$ORIGIN/../own'
app top/liba.so $RPATH,'$ORIGIN/top'
