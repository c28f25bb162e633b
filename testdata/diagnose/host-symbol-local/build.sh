#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so relay.c
echo 'int helper(void) { return 0; }' >helper.c
echo '{ local: helper; };' >host.map
cc -o host host.c helper.c -Wl,--version-script=host.map
