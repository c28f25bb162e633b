#!/bin/sh
set -eu

printf '#!/usr/bin/env sh\n' >run.sh
chmod +x run.sh
