#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)  // ./app lazy|now FILE
{
    int mode = strcmp(argv[1], "now") ? RTLD_LAZY : RTLD_NOW;
    void *plugin = dlopen(argv[2], mode);
    if (!plugin) { puts(dlerror()); return 1; }

    void (*work)(void) = dlsym(plugin, "work");
    work();
    return 0;
}
