#define _GNU_SOURCE
#include <dlfcn.h>

void on_click(void) {}

int main(void)
{
    return dlsym(RTLD_DEFAULT, "on_click") == 0;
}
