#include "check.h"
#include <dlfcn.h>

int main(void)
{
    void *lib = dlopen("./libodd.so", RTLD_LAZY);
    CHECK(lib && dlclose(lib) == 0);
    SAY("ok\n");
    return 0;
}
