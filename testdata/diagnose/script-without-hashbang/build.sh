#!/bin/sh
set -eu

echo 'exit 3' >script
chmod +x script
