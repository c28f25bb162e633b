#!/bin/sh
set -eu

printf '\357\273\277#!/bin/sh\ntrue\n' >tool
chmod +x tool
cc -o app app.c
