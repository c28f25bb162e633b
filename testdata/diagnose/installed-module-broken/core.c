#include <dlfcn.h>

int entry(void)
{
    dlopen("prefix/lib/export.so", RTLD_NOW);
    return 0;
}
