awk -v n=4 -f slots.awk
cc -shared -fPIC -o libslots.so slots.c
cc -O1 -Wall -Wl,-z,lazy -o app main.c -L. -lslots -Wl,-rpath,'$ORIGIN'
