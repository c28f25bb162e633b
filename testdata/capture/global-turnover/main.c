#include "check.h"
#include <dlfcn.h>

int main(void)
{
    void *holder = dlopen("./libtwo.so", RTLD_LAZY), *user = dlopen("./libone.so", RTLD_LAZY | RTLD_GLOBAL);
    CHECK(holder && user && dlclose(user) == 0 && dlclose(holder) == 0);
    CHECK(dlopen("./libsix.so", RTLD_LAZY | RTLD_GLOBAL) && dlopen("./libten.so", RTLD_LAZY | RTLD_GLOBAL));
    return 0;
}
