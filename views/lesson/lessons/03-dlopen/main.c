#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    int (*scale)(int) = dlsym(plugin, "scale");
    printf("scale(7) is %d\n", scale(7));

    int *factor = dlsym(plugin, "factor");
    *factor = 10;
    printf("scale(7) is now %d\n", scale(7));

    void *typo = dlsym(plugin, "scael");
    printf("scael is %p, error: %s\n", typo, dlerror());

    void *zero = dlsym(plugin, "zero");
    printf("zero is %p, error: %s\n", zero, dlerror());

    return dlclose(plugin);
}
