#!/bin/sh
set -eu
. ./link.sh
lib own/liba.so -Wl,-soname,own/liba.so
app own/liba.so
