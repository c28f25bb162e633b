#!/bin/sh
set -eu
cc -O1 -Wall -Wl,-z,lazy -o app main.c -pthread
