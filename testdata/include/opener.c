#include <dlfcn.h>

int helper(void)
{
    return 0;
}

int entry(void)
{
    return dlopen("./user.so", RTLD_NOW) == 0;
}
