#include <pthread.h>
#include <stdlib.h>

static void *work(void *name)
{
    return getenv(name);
}

int main(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, work, "HOME") || pthread_join(thread, NULL);
}
