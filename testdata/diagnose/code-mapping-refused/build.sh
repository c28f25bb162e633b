#!/bin/sh
set -eu

cc -shared -fPIC -o plugin.so entry.c
cc -DCALL=SYS_mmap -DERROR=EPERM -o app policy.c
