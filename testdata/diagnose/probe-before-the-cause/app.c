#include <dlfcn.h>

int main(void)
{
    dlopen("libprofiler-hooks.so", RTLD_NOW);
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    dlopen("libcrash-reporter.so", RTLD_NOW);
    return plugin == 0;
}
