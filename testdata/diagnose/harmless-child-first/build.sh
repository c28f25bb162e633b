#!/bin/sh
set -eu

cc -Dentry=helper -DSTATUS=1 -c -o host_helper.o entry.c
cc -shared -fPIC -Dentry=helper -c -o helper.o entry.c
cc -shared -fPIC -o plugin.so relay.c helper.o
cc -rdynamic -o host host.c host_helper.o
printf '#!/bin/sh\n./host libprofiler.so\n./host ./plugin.so || exit 1\n' >run.sh
chmod +x run.sh
