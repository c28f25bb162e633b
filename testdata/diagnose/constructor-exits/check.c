#include <stdlib.h>

__attribute__((constructor)) static void check_licence(void)
{
    exit(9);
}
