#include <dlfcn.h>

int main(void)
{
    return ((int (*)(void))dlsym(dlopen("libentry.so", RTLD_NOW), "entry"))();
}
