#include <dlfcn.h>
#include <stdlib.h>

int main(void)
{
    setenv("LD_LIBRARY_PATH", "plugins", 1);
    return dlopen("plugin.so", RTLD_NOW) == 0;
}
