echo 'int main(void) { return 0; }' >main.c
cc -static-pie -o app main.c
