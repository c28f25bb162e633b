#!/bin/sh
set -eu

printf '#!/usr/bin/env sh -e\ntrue\n' >tool
chmod +x tool
