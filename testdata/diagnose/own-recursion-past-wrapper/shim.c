#define _GNU_SOURCE
#include <dlfcn.h>

char *getenv(const char *name)
{
    static char *(*real)(const char *);
    if (!real)
        real = (char *(*)(const char *))dlsym(RTLD_NEXT, "getenv");
    return real(name);
}
