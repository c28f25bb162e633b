#include <dlfcn.h>

int entry(void);

int main(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW | RTLD_GLOBAL);
    entry();
    dlclose(plugin);
    return dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD) != 0;
}
