#include <dlfcn.h>

int main(void)
{
    dlclose(dlopen("./plugin.so", RTLD_NOW));
    return dlopen("./libstate.so", RTLD_NOW | RTLD_NOLOAD) != 0;
}
