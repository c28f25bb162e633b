#include <dlfcn.h>
#include <unistd.h>

int main(void)
{
    return chdir("data") == 0 && !dlopen("./plugin.so", RTLD_NOW);
}
