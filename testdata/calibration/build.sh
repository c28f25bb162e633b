cc -shared -fPIC -o fail.so fail.c
