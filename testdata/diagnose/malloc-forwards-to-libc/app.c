#include <stdio.h>

void *__libc_malloc(size_t);

void *malloc(size_t size)
{
    return __libc_malloc(size);
}

int main(void)
{
    return !fopen("absent", "r");
}
