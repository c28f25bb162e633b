#include <dlfcn.h>

int main(void)
{
    return !dlopen("./plugin.so", RTLD_NOW) && !dlopen("./README", RTLD_NOW);
}
