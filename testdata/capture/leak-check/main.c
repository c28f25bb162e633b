#include "check.h"
#include "plugin.h"
#include <sanitizer/lsan_interface.h>
#include <stdlib.h>

const char *__asan_default_options(void) { return "exitcode=23"; }

static void leak(void)
{
    for (int i = 0; i < 100; i++)
        CHECK(malloc(64));
}

int main(int argc, char **argv)
{
    use_plugin();
    use_plugin();
    leak();
    if (argc > 1 && argv[1])
        CHECK(__lsan_do_recoverable_leak_check());
    return 0;
}
