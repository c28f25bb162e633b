#include <dlfcn.h>

static int run(const char *name)
{
    return ((int (*)(void))dlsym(dlopen(name, RTLD_NOW), "entry"))();
}

int main(void)
{
    return run("./plugin.so");
}
