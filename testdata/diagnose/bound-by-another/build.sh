#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so opener.c
cc -shared -fPIC -o user.so relay.c
cc -o reload reload.c
