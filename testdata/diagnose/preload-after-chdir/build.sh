#!/bin/sh
set -eu

cc -shared -fPIC -o libshim.so entry.c
cc -o app call.c entry.c
mkdir data
printf '#!/bin/sh\ncd data\n../app\n' >run.sh
chmod +x run.sh
