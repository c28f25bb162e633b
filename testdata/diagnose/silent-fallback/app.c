#include <dlfcn.h>

int main(void)
{
    dlopen("libfast.so", RTLD_NOW);
    return 0;
}
