#include "check.h"
#include <dlfcn.h>

int as_expected(void);

int main(void)
{
    CHECK(as_expected() && dlsym(RTLD_DEFAULT, "fixed") == (void *)0x400100);
    return 0;
}
