/* Calls whose ends are easy to get wrong, under a stream of ignored signals. */
#include "calls.h"
#include <sys/mman.h>
#include <sys/prctl.h>

static void fill(void)
{
    static char large[16 << 20];
    CHECK(syscall(SYS_getrandom, large, sizeof large, 0) == sizeof large);
    CHECK(read(open("/dev/urandom", O_RDONLY), large, sizeof large) == sizeof large);
    CHECK(read(open("/dev/zero", O_RDONLY), large, sizeof large) == sizeof large);
}

/* A peer that goes away ends a call with its count, and no SIGPIPE. */
static void lose_peer(long (*make)(void), int sends_first)
{
    use_stream();
    CHECK(write(far, pattern, sends_first) == sends_first);
    if (fork() == 0)
        _exit(poll(NULL, 0, 100));
    close(far);
    long done = make();
    CHECK(0 < done && done < SIZE);
}

/* What returns short untraced must not wait for the rest. */
static void stay_short(void)
{
    use_pipe();
    CHECK(fcntl(near, F_SETFL, O_NONBLOCK) == 0);
    for (long start = now_ms(); now_ms() - start < 100;) {
        long done = by_write();
        CHECK(0 < done && done < SIZE && read(far, buffer, SIZE) == done);
    }
}

static void connect_to_full_backlog(void)
{
    struct sockaddr name;
    socklen_t size = sizeof name;
    CHECK(getsockname(bound_socket(SOCK_STREAM), &name, &size) == 0);
    do {
        near = socket(AF_UNIX, SOCK_STREAM, 0);
        set_timeout(SO_SNDTIMEO);
    } while (connect(near, &name, size) == 0);
    CHECK(errno == EAGAIN);
}

/* It returns the number submitted, however its wait has ended. */
static void submit_and_wait(void)
{
    enum { SQ_TAIL = 11, RING_SIZE = 4096 };
    uint32_t params[30] = { 0 };
    uint64_t arg[3] = { 0, 0, (uintptr_t)(int64_t[]) { 0, timeout.tv_nsec } };
    int ring = syscall(URING_SETUP, 4, params);
    if (ring < 0)
        return;
    char *queue = mmap(NULL, RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, ring, 0);
    CHECK(queue != MAP_FAILED);
    *(uint32_t *)(queue + params[SQ_TAIL]) = 1; /* an entry of zeros does nothing */
    long start = now_ms();
    CHECK(syscall(URING_ENTER, ring, 1, 2, GETEVENTS | EXT_ARG, arg, sizeof arg) == 1 && now_ms() - start >= TIMEOUT_MS - 1);
}

int main(void)
{
    pid_t parent = getpid();
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        while (kill(parent, SIGWINCH) == 0)
            usleep(3000);
        _exit(0);
    }
    fill();
    lose_peer(by_send, 0);
    lose_peer(by_recv, FIRST);
    stay_short();
    connect_to_full_backlog();
    submit_and_wait();
    SAY("ok\n");
    return 0;
}
