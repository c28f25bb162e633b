#include <dlfcn.h>

int main(void)
{
    void *global = dlopen("./libglobal.so", RTLD_NOW), *private = dlopen("./libprivate.so", RTLD_NOW);
    return !global || !private || !dlopen("./libglobal.so", RTLD_NOW | RTLD_GLOBAL);
}
