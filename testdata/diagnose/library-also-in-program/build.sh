#!/bin/sh
set -eu

for n in $(seq 20); do echo "int vm_call$n(void) { return $n; } int vm_setting$n = 1;"; done >api.c
cc -shared -fPIC -Wl,-Bsymbolic-functions -o libvm.so vm.c api.c
cc -rdynamic -o app app.c vm.c api.c
