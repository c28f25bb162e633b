echo 'unsigned la_version(unsigned version) { return version; }' >audit.c
echo 'int greet(void) { return 0; }' >greet.c
echo 'int greet(void); int main(void) { return greet(); }' >main.c
mkdir elsewhere
cc -shared -fPIC -Wl,--no-as-needed -o libaudit.so audit.c -lc
cc -shared -fPIC -o libpreload.so greet.c
cc -shared -fPIC -o elsewhere/libgreet.so greet.c
cc -Wl,-z,lazy -o app main.c -Lelsewhere -lgreet
