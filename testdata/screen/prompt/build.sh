#!/bin/sh
set -e
cc -o app app.c -ldl
