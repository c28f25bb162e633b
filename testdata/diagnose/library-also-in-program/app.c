#include <dlfcn.h>

void vm_start(void);

int main(void)
{
    vm_start();
    return ((int (*)(void))dlsym(dlopen("./libvm.so", RTLD_NOW), "vm_run"))();
}
