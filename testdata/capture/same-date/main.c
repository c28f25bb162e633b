#include "check.h"
#include <dlfcn.h>
#include <stdlib.h>

static void use(const char *install)
{
    CHECK(system(install) == 0);
    void *lib = dlopen("./libpart.so", RTLD_NOW);
    CHECK(lib && dlclose(lib) == 0);
}

int main(void)
{
    use("cp -p libone.so libpart.so");
    usleep(20000); /* file times can be as coarse as the kernel's tick */
    use("cp -p libtwo.so libpart.so");
    return 0;
}
