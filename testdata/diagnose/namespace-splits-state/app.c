#define _GNU_SOURCE
#include <dlfcn.h>

int enrolled(void);

int main(void)
{
    ((int (*)(void))dlsym(dlmopen(LM_ID_NEWLM, "./plugin.so", RTLD_NOW), "entry"))();
    return enrolled() != 1;
}
