// Opens ./plugin.so, calls its entry() and closes it. Fails if it stays loaded.
#include <dlfcn.h>

int main(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW | RTLD_GLOBAL);
    ((int (*)(void))dlsym(plugin, "entry"))();
    dlclose(plugin);
    return dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD) != 0;
}
