#!/bin/sh
set -eu

. ./link.sh
echo 'int helper(void) { return 0; }' >helper.c
lib libstate.so helper.c
lib plugin.so libstate.so "$RUNPATH,\$ORIGIN"
lib user.so relay.c
cc -o app app.c
