set -eu
mkdir -p lib
shared="cc -O1 -shared -fPIC -Wl,-z,lazy"
$shared -o lib/libsecond.so second.c
$shared -o lib/libfirst.so first.c -Llib -lsecond -Wl,--enable-new-dtags,-rpath,'$ORIGIN'
$shared -o lib/libplugin.so -DNAME='"libplugin.so"' -DCALLS=second extension.c
$shared -o lib/libbroken.so -DNAME='"libbroken.so"' -DCALLS=nowhere extension.c
cc -O1 -Wall -Wl,-z,lazy -o app main.c -Llib -lfirst -Wl,-rpath-link,lib,--enable-new-dtags,-rpath,'$ORIGIN/lib'
