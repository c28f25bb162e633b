#include <stdlib.h>

int registered;

__attribute__((constructor)) static void register_options(void)
{
    if (registered++)
        abort();
}
