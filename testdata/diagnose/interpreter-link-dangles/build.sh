#!/bin/sh
set -eu

ln -s /usr/bin/python1.5 python
echo "#!$PWD/python" >tool
chmod +x tool
