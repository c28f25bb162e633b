#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    void *first = dlopen("./plugin.so", RTLD_NOW);
    void *second = dlopen("./plugin.so", RTLD_NOW);

    dlclose(first);
    dlclose(second);

    dlopen("./plugin.so", RTLD_NOW);  // never closed
    puts("main returns");
}
