#include <dlfcn.h>

int entry(void)
{
    return dlclose(dlopen("./plugin.so", RTLD_NOW | RTLD_NODELETE));
}
