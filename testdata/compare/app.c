// Greets, uses a plugin, and with an argument prints its own memory map.
#include <dlfcn.h>
#include <stdio.h>

int greet(void);

int main(int argc, char **argv) {
    (void)argv;
    int status = greet();

    void *plugin = dlopen("libextra.so", RTLD_NOW);
    if (!plugin || !dlsym(plugin, "greet") || dlclose(plugin) || dlopen("libabsent.so", RTLD_LAZY))
        return 2;

    if (argc > 1) {
        FILE *maps = fopen("/proc/self/maps", "r");
        for (int c; (c = getc(maps)) != EOF;)
            putchar(c);
    }
    return status;
}
