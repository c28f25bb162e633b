#!/bin/sh
set -eu

mkdir 'my tools'
ln -s /bin/sh 'my tools/sh'
echo "#!$PWD/my tools/sh" >tool
chmod +x tool
