// Calls dlopen from the allocator, at the given allocation of another dlopen.
#include <dlfcn.h>
#include <stdlib.h>

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t);

static int countdown;
static void *inner;

static void count(void)
{
    if (countdown > 0 && --countdown == 0)
        inner = dlopen("./inner.so", RTLD_NOW);
}

void *malloc(size_t size) { return count(), __libc_malloc(size); }
void *calloc(size_t n, size_t size) { return count(), __libc_calloc(n, size); }

int main(int argc, char **argv)
{
    countdown = argc > 1 ? atoi(argv[1]) : 1;
    return !dlopen("./outer.so", RTLD_NOW) ? 1 : inner ? 0 : 2;
}
