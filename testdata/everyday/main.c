#include <dlfcn.h>
#include <stdlib.h>

int used(void), has_plugin(void);

int main(void) { return used() + !has_plugin() + !dlopen("libalias.so", RTLD_NOW) + system("/bin/ls >/dev/null"); }
