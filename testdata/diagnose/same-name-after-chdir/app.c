#include <dlfcn.h>
#include <unistd.h>

static int run(const char *name)
{
    return ((int (*)(void))dlsym(dlopen(name, RTLD_NOW), "entry"))();
}

int main(void)
{
    run("./plugin.so");
    return chdir("next") || run("./plugin.so");
}
