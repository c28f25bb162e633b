#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    if (dlopen("libturbo.so.7", RTLD_NOW))
        return 0;
    fprintf(stderr, "cannot load %s\n", "libturbo.so.7");
    return 1;
}
