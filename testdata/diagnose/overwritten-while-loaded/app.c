#include <dlfcn.h>
#include <unistd.h>

int main(void)
{
    int (*entry)(void) = (int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "entry");
    return truncate("plugin.so", 0) == 0 && entry();
}
