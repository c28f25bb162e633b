#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static int run(const char *file)
{
    char name[32];
    int fd = open(file, O_RDONLY);
    snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    void *plugin = dlopen(name, RTLD_NOW);
    close(fd);
    return ((int (*)(void))dlsym(plugin, "entry"))();
}

int main(void)
{
    run("first.so");
    return run("second.so");
}
