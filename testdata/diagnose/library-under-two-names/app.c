#include <dlfcn.h>

int enrolled(void);

int main(void)
{
    ((void (*)(void))dlsym(dlopen("libstate.so", RTLD_NOW), "enrol"))();
    return enrolled() != 1;
}
