#include <stdlib.h>

static _Alignas(16) char space[1 << 20];
static size_t used;

void *malloc(size_t size)
{
    used += (size + 15) / 16 * 16;
    return space + sizeof space - used;
}

void free(void *block)
{
    if (block && (size_t)((char *)block - space) > sizeof space)
        abort();
}
