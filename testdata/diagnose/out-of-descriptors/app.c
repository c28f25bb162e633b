#include <dlfcn.h>
#include <sys/resource.h>

int main(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3});
    return dlopen("./plugin.so", RTLD_NOW) == 0;
}
