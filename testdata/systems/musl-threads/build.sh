cc -O1 -shared -fPIC -o libplugin.so plugin.c
for n in 0 1 2 3 4 5 6 7 8 9; do cp libplugin.so "libcopy$n.so"; done
cc -O1 -Wall -o app main.c -pthread
