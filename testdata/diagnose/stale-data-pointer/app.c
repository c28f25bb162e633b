#include <dlfcn.h>

int main(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_LAZY);
    const char *name = dlsym(plugin, "plugin_name");
    dlclose(plugin);
    return name[0] != 'm';
}
