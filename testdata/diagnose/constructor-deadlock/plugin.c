#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

static void *work(void *name)
{
    ualarm(200000, 0);
    return dlopen(name, RTLD_NOW);
}

__attribute__((constructor)) static void start_worker(void)
{
    pthread_t worker;
    pthread_create(&worker, NULL, work, "libm.so.6");
    pthread_join(worker, NULL);
}
