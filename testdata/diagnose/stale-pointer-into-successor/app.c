#include <dlfcn.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    int (*entry)(void) = (int (*)(void))dlsym(plugin, "entry");
    dlclose(plugin);
    dlopen("./successor.so", RTLD_NOW);
    // As if it had data there.
    mprotect((void *)((uintptr_t)entry & -(uintptr_t)getpagesize()), 1, PROT_READ);
    return entry();
}
