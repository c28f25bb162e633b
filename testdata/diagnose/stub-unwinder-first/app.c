#include <pthread.h>

static void *work(void *result)
{
    pthread_exit(result);
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    return pthread_join(thread, NULL);
}
