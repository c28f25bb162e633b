#include <dlfcn.h>

int main(void)
{
    return !dlopen("tables/lib.so", RTLD_NOW) || !dlopen("columns/lib.so", RTLD_NOW);
}
