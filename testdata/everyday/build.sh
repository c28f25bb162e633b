set -e
mkdir -p app/bin app/lib outside empty1 empty2
lib() { cc -shared -fPIC -o "$@"; }
lib app/lib/libreal.so.1.0 used.c
ln -s libreal.so.1.0 app/lib/libused.so
ln -s libreal.so.1.0 app/lib/libalias.so
lib app/lib/libidle.so idle.c
lib outside/plugin.so slow.c
lib app/lib/libhost.so host.c -ldl
cc -o app/bin/app main.c -Lapp/lib -Wl,--no-as-needed,--enable-new-dtags,-rpath,'$ORIGIN/../lib' -lused -lhost -lidle -ldl
