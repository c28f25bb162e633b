#include <dlfcn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static int bump_in(const char *path) { return ((int (*)(void))dlsym(dlopen(path, RTLD_NOW), "bump"))(); }

int main(int argc, char **argv)
{
    printf("%d\n", bump_in("./first.so"));
    if (argc > 1 && fork() > 0)
        return wait(0) < 0;
    printf("%d\n", bump_in("./second.so"));
    return 0;
}
