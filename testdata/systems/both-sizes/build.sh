cc -O1 -Wall -Wl,-z,lazy -o app main.c
cc -O1 -Wall -Wl,-z,lazy -o app32 main.c -m32 -idirafter /usr/include/x86_64-linux-gnu
