#!/bin/sh
set -eu
cc -O2 -Wall -fPIE -pie -o app main.c
