#!/bin/sh
set -eu

cc -shared -fPIC -Wl,-z,execstack -o plugin.so entry.c 2>/dev/null
cc -DCALL=SYS_mprotect -DERROR=EACCES -o app policy.c
