#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void report(int signal) { _exit(70); }

int main(void)
{
    signal(SIGSEGV, report);
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    int (*entry)(void) = (int (*)(void))dlsym(plugin, "entry");
    dlclose(plugin);
    return entry();
}
