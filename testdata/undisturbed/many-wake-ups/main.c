#include "calls.h"
#include <pthread.h>

enum { THREADS = 3 };

static int poller, started[2];

static void *await_stop(void *unused)
{
    struct epoll_event event;
    pid_t tid = syscall(SYS_gettid);
    CHECK(write(started[1], &tid, sizeof tid) == sizeof tid);
    CHECK(epoll_wait(poller, &event, 1, -1) == 1);
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    pid_t parent = getpid();
    int stop[2];
    CHECK(pipe(stop) == 0 && pipe(started) == 0);
    if (fork() == 0) {
        for (pid_t i = 0, tid; i <= THREADS; i++)
            CHECK(read(started[0], &tid, sizeof tid) == sizeof tid && await_sleep(tid));
        for (int i = 0; i < 150; i++) {
            kill(parent, i % 2 ? SIGWINCH : SIGURG);
            usleep(i % 3 * 500);
        }
        _exit(write(stop[1], "", 1) != 1);
    }
    poller = epoll_create1(0);
    CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, stop[0], &(struct epoll_event) { EPOLLIN }) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, await_stop, NULL) == 0);
    await_stop(NULL);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    SAY("ok\n");
    return 0;
}
