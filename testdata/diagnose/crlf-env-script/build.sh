#!/bin/sh
set -eu

printf '#!/usr/bin/env sh\r\necho started\r\n' >run.sh
chmod +x run.sh
