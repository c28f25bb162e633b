#!/bin/sh
set -eu
cc -O1 -Wall -Wno-unused-function -o app main.c
