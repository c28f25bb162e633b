#include "check.h"
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

int main(void)
{
    static char symbol[9000], path[1200];
    memset(symbol, 'x', sizeof symbol - 1);
    CHECK(!dlsym(RTLD_DEFAULT, symbol) && strstr(dlerror(), symbol));
    for (int i = 0; i < 500; i++)
        strcat(path, "./");
    CHECK(dlopen(strcat(path, "libplugin.so"), RTLD_NOW));
    CHECK(!dlopen("./lib\xff\x1b[2J\n.so", RTLD_NOW));
    CHECK(dlopen(NULL, RTLD_NOW));
    char *volatile bad = (char *)8, *args[] = { "bad", NULL };
    CHECK(execv(bad, args) == -1 && errno == EFAULT);
    SAY("ok\n");
    return 0;
}
