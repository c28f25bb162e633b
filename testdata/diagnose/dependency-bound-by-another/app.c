#include <dlfcn.h>

int main(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW | RTLD_GLOBAL);
    dlopen("./user.so", RTLD_NOW);
    dlclose(plugin);
    return dlopen("./libstate.so", RTLD_NOW | RTLD_NOLOAD) != 0;
}
