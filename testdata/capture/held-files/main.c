#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

/* A failed exec makes an event, at a moment when the program holds none of the large files. */
static void checkpoint(void)
{
    execl("/checkpoint", "checkpoint", (char *)NULL);
    read(0, &(char){0}, 1); // until it has been checked
}

int main(void)
{
    dlclose(dlopen("./one.so", RTLD_NOW));
    checkpoint();
    dlclose(dlopen("./two.so", RTLD_NOW));
    checkpoint();
    if (dlopen("./broken.so", RTLD_NOW))
        return 1;
    checkpoint();
    if (system("./large; ./large"))
        return 1;
    checkpoint();

    void *one = dlopen("./one.so", RTLD_NOW), *two = dlopen("./two.so", RTLD_NOW);
    int (*entry)(void) = (int (*)(void))dlsym(one, "entry");
    dlclose(one);
    dlclose(two);
    checkpoint();
    return entry();
}
