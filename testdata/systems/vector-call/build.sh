echo '__attribute__((aarch64_vector_pcs)) int vector(void) { return 0; } int plain(void) { return 0; }' >calls.c
echo '__attribute__((aarch64_vector_pcs)) int vector(void); int plain(void); int main(void) { return vector() + plain(); }' >main.c
cc -shared -fPIC -o libcalls.so calls.c
cc -Wl,-z,lazy -o app main.c -L. -lcalls -Wl,-rpath,'$ORIGIN'
