#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int rand(void)
{
    static int (*real)(void);
    if (!real)
        real = dlsym(RTLD_NEXT, "rand");
    int n = real();
    printf("spy: rand gave %d\n", n);
    return n;
}
