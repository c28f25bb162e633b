/* Blocks in the call that its argument names, until a byte comes on its input. With
 * "forever" it waits in epoll_wait, with a timeout that no test outlasts. */
#include "calls.h"

static void on_signal(int signal) { (void)signal; }

static void nothing(void) { }

static long in_long_epoll_wait(void)
{
    struct epoll_event event = { EPOLLIN };
    int poller = epoll_create1(0);
    CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, STDIN_FILENO, &event) == 0);
    return epoll_wait(poller, &event, 1, 3600000);
}

int main(int argc, char **argv)
{
    const struct call *call = calls;
    char byte;
    CHECK(argc == 2);
    signal(SIGUSR1, on_signal);
    if (!strcmp(argv[1], "forever")) {
        SAY("%d\n", getpid());
        SAY("%s\n", in_long_epoll_wait() == 1 ? "whole" : "interrupted");
        return 0;
    }
    while (strcmp(call->name, argv[1]))
        CHECK(++call < calls + CALLS);
    prepare_call(call);
    if (fork() == 0) {
        close(near);
        if (read(STDIN_FILENO, &byte, 1) == 1)
            release_call(call, nothing);
        _exit(0);
    }
    SAY("%d\n", getpid());
    SAY("%s\n", run_call(call));
    return 0;
}
