#include <stdlib.h>

void dallocx(void *block, int flags);

int entry(void)
{
    dallocx(malloc(1 << 19), 0);
    return 0;
}
