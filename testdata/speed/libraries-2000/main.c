#include "check.h"
#include <dlfcn.h>

int main(void)
{
    for (int i = 1; i <= 2000; i++) {
        char path[32];
        snprintf(path, sizeof path, "./lib%d.so", i);
        void *lib = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
        int (*answer)(void) = lib ? dlsym(lib, "answer") : NULL;
        CHECK(answer && answer() == 42);
    }
    return 0;
}
