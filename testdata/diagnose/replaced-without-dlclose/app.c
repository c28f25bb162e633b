#include <dlfcn.h>
#include <stdio.h>

static int run(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    int status = ((int (*)(void))dlsym(plugin, "entry"))();
    // done with it
    return status;
}

int main(void)
{
    run();
    rename("rebuilt.so", "plugin.so");
    return run();
}
