/* A child ends shortly before its parent's wait does. The wait must not start afresh. */
#include "calls.h"

int main(void)
{
    enum { WAIT_MS = 3000, CHILD_MS = 2500 };
    int poller = epoll_create1(0);
    long start = now_ms();
    if (fork() == 0)
        _exit(poll(NULL, 0, CHILD_MS));
    CHECK(epoll_wait(poller, (void *)buffer, 1, WAIT_MS) == 0);
    long lasted = now_ms() - start;
    SAY("%s\n", lasted < WAIT_MS ? "early" : lasted < WAIT_MS + CHILD_MS - 100 ? "on time" : "late");
    return 0;
}
