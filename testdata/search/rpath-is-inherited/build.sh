#!/bin/sh
set -eu
. ./link.sh
lib top/libz1.so
lib middle/libb.so top/libz1.so
lib top/liba.so middle/libb.so $RPATH,'$ORIGIN/../middle'
app top/liba.so $RPATH,'${ORIGIN}/top'
