echo 'int late(void); int early(void) { return late(); }' >early.c
echo 'int late(void) { return 0; }' >late.c
cc -shared -fPIC -Wl,-z,lazy -o libearly.so early.c
cc -shared -fPIC -o liblate.so late.c
cc -O1 -Wall -o app main.c
