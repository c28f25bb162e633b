#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    void (*start)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, "profiler_start");
    if (start)
        start();
    fputs("usage: app FILE\n", stderr);
    return 2;
}
