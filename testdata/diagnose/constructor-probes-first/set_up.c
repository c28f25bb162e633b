#include <dlfcn.h>

int *table;

__attribute__((constructor)) static void set_up(void)
{
    dlopen("libaccelerator.so.1", RTLD_NOW);
    table[0] = 1;
}
