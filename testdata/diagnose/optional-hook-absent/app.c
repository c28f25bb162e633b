#include <dlfcn.h>

int main(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    int (*entry)(void) = (int (*)(void))dlsym(plugin, "entry");
    int (*before)(void) = (int (*)(void))dlsym(plugin, "entry_hook");
    return (before && before()) || entry();
}
