#include <pthread.h>

static volatile int polls;

static void *poll_forever(void *unused)
{
    for (;;)
        polls++;
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, poll_forever, NULL);
    while (polls == 0)
        ;
}
