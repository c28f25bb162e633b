#include <dlfcn.h>
#include <stdio.h>
#include <sys/stat.h>

int main(void)
{
    mkdir("cache", 0777);
    rename("staged/libentry.so", "cache/libentry.so");
    return dlopen("libentry.so", RTLD_NOW) == 0;
}
