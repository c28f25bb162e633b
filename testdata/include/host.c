// Opens each library named, calls its entry(), and fails if that does.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);
        int (*entry)(void) = plugin ? (int (*)(void))dlsym(plugin, "entry") : NULL;
        if (!entry) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        if (entry() != 0)
            return 1;
    }
    return 0;
}
