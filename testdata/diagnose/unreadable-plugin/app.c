#include <dlfcn.h>
#include <sys/fsuid.h>

int main(void)
{
    setfsuid(65534); // root could read it anyway
    return dlopen("./plugin.so", RTLD_NOW) == 0;
}
