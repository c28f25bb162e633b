#include <dlfcn.h>

struct Meter {
    virtual ~Meter();
};

int main()
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    Meter *meter = reinterpret_cast<Meter *(*)()>(dlsym(plugin, "create"))();
    dlclose(plugin);
    delete meter;
}
