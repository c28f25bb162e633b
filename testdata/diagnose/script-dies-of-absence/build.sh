#!/bin/sh
set -eu

:
