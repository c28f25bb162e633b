#include <pthread.h>

void add(int n), show(void);  // in libcount.so

static void *work(void *unused)
{
    add(20);
    show();
    return unused;
}

int main(void)
{
    add(1);
    show();
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
}
