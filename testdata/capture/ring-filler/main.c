#include "check.h"
#include <dlfcn.h>

int main(void)
{
    for (int i = 0; i < 20000; i++)
        CHECK(dlsym(RTLD_DEFAULT, "getpid"));
    return 0;
}
