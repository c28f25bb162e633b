#include "check.h"
#include <dlfcn.h>
#include <iconv.h>

int main(void)
{
    void *first = dlopen("libtool.so.1", RTLD_NOW | RTLD_GLOBAL);
    void *second = dlopen("./libtool.so", RTLD_LAZY);
    CHECK(first && second == first);
    int (*tool)(void) = dlvsym(first, "tool", "TOOL_1");
    CHECK(tool && tool() == 5);
    CHECK(!dlsym(first, "nothing") && !dlerror());
    CHECK(dlsym(first, "count") && dlsym(RTLD_DEFAULT, "getpid"));
    CHECK(!dlsym(first, "missing"));
    SAY("%s\n", dlerror());
    CHECK(dlclose(first) == 0 && dlclose(second) == 0);

    CHECK(!dlopen("libnowhere.so", RTLD_LAZY));
    SAY("%s\n", dlerror());
    if (!dlopen("./libbroken.so", RTLD_NOW))
        SAY("%s\n", dlerror());
    CHECK(iconv_open("KOI8-R", "UTF-8") != (iconv_t)-1);
    return 0;
}
