#!/bin/sh
set -eu

cc -shared -fPIC -Dentry=module_json -o fast.so entry.c
sed 's/"entry"/"module_fast"/' host.c | cc -x c -o host -
