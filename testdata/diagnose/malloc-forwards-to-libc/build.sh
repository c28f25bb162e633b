#!/bin/sh
set -eu

cc -o app app.c
