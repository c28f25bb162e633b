#include <dlfcn.h>

int main(void)
{
    char *volatile name = (char *)8;
    return !dlopen(name, RTLD_NOW);
}
