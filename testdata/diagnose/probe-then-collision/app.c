#include <dlfcn.h>
#include <stdio.h>

int entry(void);

int main(void)
{
    if (!dlopen("libprofiler.so", RTLD_NOW))
        puts(dlerror());
    return entry();
}
