#!/bin/sh
set -eu

mkdir lib
cc -shared -fPIC -o lib/libentry.so entry.c
cc -o app call.c -Llib -lentry
printf '#!/bin/sh\nLD_LIBRARY_PATH=$PWD/extra ./app || exit 3\n' >run.sh
chmod +x run.sh
