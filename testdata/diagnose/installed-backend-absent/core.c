#include <dlfcn.h>

int entry(void)
{
    dlopen("prefix/lib/libcore_gpu.so", RTLD_NOW);
    return 0;
}
