#include <dlfcn.h>
#include <unistd.h>

int main(void)
{
    dlclose(dlopen("./plugin.so", RTLD_NOW));
    return sleep(10);
}
