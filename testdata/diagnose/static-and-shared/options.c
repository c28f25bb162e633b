#include <stdlib.h>

int declared;

int declare(void)
{
    return declared++;
}

__attribute__((constructor)) static void declare_help(void)
{
    if (declare() > 0)
        exit(1);
}
