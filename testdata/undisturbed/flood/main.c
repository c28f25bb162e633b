#include "check.h"
#include <dlfcn.h>
#include <pthread.h>

enum { THREADS = 4, LOOKUPS = 5000 };

static void *look_up(void *unused)
{
    for (int i = 0; i < LOOKUPS; i++)
        CHECK(dlsym(RTLD_DEFAULT, "getpid"));
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, look_up, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    SAY("ok\n");
    return 0;
}
