#include <dlfcn.h>

int entry(void)
{
    return dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD) == 0;
}
