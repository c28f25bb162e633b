#include "check.h"
#include "plugin.h"
#include <stdlib.h>

const char *__asan_default_options(void) { return "exitcode=23"; }

static void leak(void)
{
    for (int i = 0; i < 100; i++)
        CHECK(malloc(64));
}

int main(void)
{
    use_plugin();
    use_plugin();
    leak();
    return 0;
}
