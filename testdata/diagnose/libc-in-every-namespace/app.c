#define _GNU_SOURCE
#include <dlfcn.h>

int main(void)
{
    for (int i = 0; i < COUNT; i++)
        if (!dlmopen(LM_ID_NEWLM, "./plugin.so", RTLD_NOW))
            return 1;
    return 0;
}
