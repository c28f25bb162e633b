#include <dlfcn.h>
#include <stdio.h>

void host_log(const char *text) { printf("log: %s\n", text); }

int main(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    if (!plugin) { puts(dlerror()); return 1; }

    void (*start)(void) = dlsym(plugin, "start");
    start();
    return 0;
}
