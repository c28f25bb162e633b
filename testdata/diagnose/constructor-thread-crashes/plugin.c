#include <pthread.h>

static int *volatile table;

static void *work(void *unused)
{
    table[0] = 1;
    return unused;
}

__attribute__((constructor)) static void set_up(void)
{
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    pthread_join(thread, 0);
}
