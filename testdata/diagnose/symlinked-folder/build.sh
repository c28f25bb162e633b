#!/bin/sh
set -eu

mkdir -p lib store/plugins
ln -sfn store/plugins plugins
cc -shared -fPIC -Dentry=helper -o lib/libhelper.so entry.c
cc -shared -fPIC -o plugins/plugin.so relay.c -Llib -lhelper -Wl,-rpath,'$ORIGIN/../lib'
cc -o host host.c
