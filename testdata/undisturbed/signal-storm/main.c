#include "check.h"
#include <errno.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <time.h>

static void handled(int sig) { (void)sig; }

int main(void)
{
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        while (kill(parent, SIGWINCH) == 0)
            usleep(2000);
        _exit(0);
    }
    struct epoll_event event;
    struct timespec nap = { 0, 60 * 1000000L };
    sigset_t none;
    sigemptyset(&none);
    int poller = epoll_create1(0);
    CHECK(epoll_wait(poller, &event, 1, 60) == 0);
#ifndef __aarch64__ /* whose newer kernels do not let a tracer restart it */
    CHECK(sigtimedwait(&none, NULL, &nap) == -1 && errno == EAGAIN);
#endif
    CHECK(nap.tv_nsec == 60 * 1000000L);

    signal(SIGWINCH, handled);
    CHECK(epoll_wait(poller, &event, 1, -1) == -1 && errno == EINTR);
    kill(child, SIGKILL);
    SAY("ok\n");
    return 0;
}
