#include <stdlib.h>

int entry(void)
{
    void *block;
    int error = posix_memalign(&block, 16, 16);
    free(block);
    return error;
}
