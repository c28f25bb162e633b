#!/bin/sh
set -eu
cc -O1 -Wall -o app main.c
