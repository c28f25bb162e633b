#include <dlfcn.h>

int main(void)
{
    return dlopen("./plugin.so", RTLD_GLOBAL) == 0;
}
