#include <dlfcn.h>

int enrolled(void);

static int run(const char *name)
{
    return ((int (*)(void))dlsym(dlopen(name, RTLD_NOW), "entry"))();
}

int main(void)
{
    run("./plugin.so");
    return enrolled() != 1;
}
