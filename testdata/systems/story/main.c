#define NAME "app"
#include "routines.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

extern int shared;
int first(void), never_called(void);

static void report(void *result) {
    if (!result)
        printf("error %s\n", dlerror());
}

int main(int argc, char **argv) {
    puts("main");
#ifdef __GLIBC__
    printf("version %s\n", gnu_get_libc_version());
#endif
    if (first() + shared != 9 || argc > 1)
        return never_called() + 1;

    // None of the loader's business.
    int own = open("lib/libplugin.so", O_RDONLY);
    munmap(mmap(NULL, 12345, PROT_READ, MAP_PRIVATE, own, 0), 12345);
    close(own);

    report(dlopen("libabsent.so", RTLD_NOW));
    report(dlopen("libbroken.so", RTLD_NOW));
    void *plugin = dlopen("libplugin.so", RTLD_LAZY);
    report(dlsym(plugin, "absent"));
    int (*entry)(void) = (int (*)(void))dlsym(plugin, "entry");
    printf("entry %p\n", (void *)entry);
    entry();

    char byte;
    if (read(0, &byte, 0) < 0 || execv("./absent", argv) == 0 || read(0, &byte, 1) < 0)
        return 1;
    return dlclose(plugin);
}
