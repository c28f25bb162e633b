#!/bin/sh
set -eu
. ./link.sh
lib liba.so
lib near/libb.so
app liba.so near/libb.so
