#include "check.h"
#include "plugin.h"
#include "slots.h"
#include <pthread.h>

enum { THREADS = 200 };

static pthread_barrier_t gate;

static void *work(void *id)
{
    pthread_barrier_wait(&gate);
    for (int i = (int)(long)id; i < SLOTS; i += THREADS) {
        CHECK(call_slot(i, 1) == 1 + i);
        use_plugin();
    }
    pthread_barrier_wait(&gate);
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&gate, NULL, THREADS);
    for (long i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, work, (void *)i) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
