/* Blocking calls that a wake-up can cut short. Each is made by run_call, and its peer
 * lets it end only once release_call has been called, from any process. */
#include "check.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>

enum { SIZE = 600000, PIECES = 30, FIRST = 1000, MESSAGES = 3, TIMEOUT_MS = 300 };

static unsigned char pattern[SIZE], buffer[SIZE];
static struct iovec pieces[PIECES];
static struct mmsghdr messages[MESSAGES];
static const struct timespec timeout = { 0, TIMEOUT_MS * 1000000L };
static int near, far; /* the caller's end, and its peer's */

static void use_pipe(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    near = ends[1], far = ends[0];
}

static int bound_socket(int type)
{
    struct sockaddr any = { AF_UNIX };
    int fd = socket(AF_UNIX, type, 0);
    CHECK(bind(fd, &any, sizeof any.sa_family) == 0 && (type == SOCK_DGRAM || listen(fd, 1) == 0));
    return fd;
}

/* Not socketpair, which some of the tests' filters forbid. */
static void use_pair(int type)
{
    struct sockaddr name;
    socklen_t size = sizeof name;
    near = bound_socket(type), far = socket(AF_UNIX, type, 0);
    CHECK(getsockname(near, &name, &size) == 0 && connect(far, &name, size) == 0);
    if (type == SOCK_STREAM)
        near = accept(near, NULL, NULL);
}

static void use_stream(void) { use_pair(SOCK_STREAM); }
static void use_datagrams(void) { use_pair(SOCK_DGRAM); }
static void use_listener(void) { near = bound_socket(SOCK_STREAM); }

static void use_terminal(int least, int tenths)
{
    struct termios mode;
    far = posix_openpt(O_RDWR | O_NOCTTY);
    CHECK(far >= 0 && unlockpt(far) == 0);
    near = open(ptsname(far), O_RDWR | O_NOCTTY);
    CHECK(tcgetattr(near, &mode) == 0);
    cfmakeraw(&mode);
    mode.c_cc[VMIN] = least, mode.c_cc[VTIME] = tenths;
    CHECK(tcsetattr(near, TCSANOW, &mode) == 0);
}

static void use_raw_terminal(void) { use_terminal(60, 0); }
static void use_timed_terminal(void) { use_terminal(0, TIMEOUT_MS / 100); }

static void split(unsigned char *bytes)
{
    for (int i = 0; i < PIECES; i++)
        pieces[i] = (struct iovec) { bytes + i * (SIZE / PIECES), SIZE / PIECES };
}

static struct msghdr *header(unsigned char *bytes)
{
    static struct msghdr whole = { .msg_iov = pieces, .msg_iovlen = PIECES };
    split(bytes);
    return &whole;
}

static void set_timeout(int option)
{
    struct timeval limit = { 0, TIMEOUT_MS * 1000 };
    CHECK(setsockopt(near, SOL_SOCKET, option, &limit, sizeof limit) == 0);
}

static long by_write(void) { return write(near, pattern, SIZE); }
static long by_writev(void) { return split(pattern), writev(near, pieces, PIECES); }
static long by_send(void) { return send(near, pattern, SIZE, 0); }
static long by_sendmsg(void) { return sendmsg(near, header(pattern), 0); }
static long by_recv(void) { return recv(near, buffer, SIZE, MSG_WAITALL); }
static long by_recvmsg(void) { return recvmsg(near, header(buffer), MSG_WAITALL); }
static long by_read(void) { return read(near, buffer, 60); }

static long by_sendfile(void)
{
    int file = syscall(SYS_memfd_create, "pattern", 0);
    CHECK(pwrite(file, pattern, SIZE, 0) == SIZE);
    return sendfile(near, file, NULL, SIZE);
}

static long by_splice(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0 && fcntl(ends[1], F_SETPIPE_SZ, SIZE) > 0 && write(ends[1], pattern, SIZE) == SIZE);
    return splice(ends[0], NULL, near, NULL, 2 * SIZE, 0);
}

static long by_low_water(void)
{
    int least = 3 * FIRST;
    CHECK(setsockopt(near, SOL_SOCKET, SO_RCVLOWAT, &least, sizeof least) == 0);
    return read(near, buffer, least);
}

static long total_of(int count)
{
    long total = count < 0 ? count : 0;
    for (int i = 0; i < count; i++)
        total += messages[i].msg_len;
    return total;
}

static long by_sendmmsg(void)
{
    split(pattern);
    for (int i = 0; i < MESSAGES; i++)
        messages[i].msg_hdr = (struct msghdr) { .msg_iov = pieces + i * i * 2, .msg_iovlen = i < 2 ? 4 * i + 2 : PIECES - 8 };
    return total_of(syscall(SYS_sendmmsg, near, messages, MESSAGES, 0));
}

static long by_recvmmsg(void)
{
    for (int i = 0; i < MESSAGES; i++) {
        pieces[i] = (struct iovec) { buffer + i * FIRST, FIRST };
        messages[i].msg_hdr = (struct msghdr) { .msg_iov = pieces + i, .msg_iovlen = 1 };
    }
    return total_of(recvmmsg(near, messages, MESSAGES, 0, NULL));
}

/* The waits give 0 when they time out as they should. */
static long timed_out(long result, int error) { return result == -1 && errno == error ? 0 : -1; }

static long in_epoll_wait(void) { return epoll_wait(epoll_create1(0), (void *)buffer, 1, TIMEOUT_MS); }
static long in_recv(void) { return set_timeout(SO_RCVTIMEO), timed_out(recv(near, buffer, 1, 0), EAGAIN); }
static long in_accept(void) { return set_timeout(SO_RCVTIMEO), timed_out(accept(near, NULL, NULL), EAGAIN); }

static long in_send(void)
{
    while (send(near, pattern, FIRST, MSG_DONTWAIT) > 0)
        continue;
    return set_timeout(SO_SNDTIMEO), timed_out(send(near, pattern, FIRST, 0), EAGAIN);
}

static long in_sigtimedwait(void)
{
    uint64_t none = 0; /* musl's wrapper would hide EINTR */
    return timed_out(syscall(SYS_rt_sigtimedwait, &none, NULL, (long[]) { 0, timeout.tv_nsec }, sizeof none), EAGAIN);
}

static long in_semtimedop(void)
{
    int id = semget(IPC_PRIVATE, 1, 0600);
    long result = timed_out(semtimedop(id, &(struct sembuf) { 0, -1, 0 }, 1, &timeout), EAGAIN);
    semctl(id, 0, IPC_RMID);
    return result;
}

/* What old headers lack. */
enum { POLL_COMMAND = 5, URING_SETUP = 425, URING_ENTER = 426, GETEVENTS = 1, EXT_ARG = 8 };

static long in_io_getevents(void)
{
    aio_context_t context = 0;
    struct iocb ready = { .aio_lio_opcode = POLL_COMMAND, .aio_fildes = near, .aio_buf = POLLOUT }, *list[] = { &ready };
    CHECK(syscall(SYS_io_setup, 4, &context) == 0 && syscall(SYS_io_submit, context, 1, list) == 1);
    return syscall(SYS_io_getevents, context, 2, 2, buffer, (long[]) { 0, timeout.tv_nsec }) - 1;
}

static long in_io_uring_enter(void)
{
    uint64_t params[15] = { 0 }, arg[3] = { 0, 0, (uintptr_t)(int64_t[]) { 0, timeout.tv_nsec } };
    int ring = syscall(URING_SETUP, 4, params);
    if (ring < 0) /* many containers forbid it */
        return in_epoll_wait();
    return timed_out(syscall(URING_ENTER, ring, 0, 1, GETEVENTS | EXT_ARG, arg, sizeof arg), ETIME);
}

static const struct call {
    const char *name;
    void (*open)(void);
    long (*make)(void);
    enum { SENDS, RECEIVES, WAITS } role;
    long size;
} calls[] = {
    { "write", use_pipe, by_write, SENDS, SIZE },
    { "writev", use_pipe, by_writev, SENDS, SIZE },
    { "write-terminal", use_raw_terminal, by_write, SENDS, SIZE },
    { "send", use_stream, by_send, SENDS, SIZE },
    { "sendmsg", use_stream, by_sendmsg, SENDS, SIZE },
    { "sendmmsg", use_stream, by_sendmmsg, SENDS, SIZE },
    { "sendfile", use_stream, by_sendfile, SENDS, SIZE },
    { "splice", use_stream, by_splice, SENDS, SIZE },
    { "recv", use_stream, by_recv, RECEIVES, SIZE },
    { "recvmsg", use_stream, by_recvmsg, RECEIVES, SIZE },
    { "recvmmsg", use_datagrams, by_recvmmsg, RECEIVES, MESSAGES * FIRST },
    { "low-water", use_stream, by_low_water, RECEIVES, 3 * FIRST },
    { "read-terminal", use_raw_terminal, by_read, RECEIVES, 60 },
    { "epoll_wait", use_pipe, in_epoll_wait, WAITS },
    { "sigtimedwait", use_pipe, in_sigtimedwait, WAITS },
    { "semtimedop", use_pipe, in_semtimedop, WAITS },
    { "io_getevents", use_pipe, in_io_getevents, WAITS },
    { "io_uring_enter", use_pipe, in_io_uring_enter, WAITS },
    { "recv-timeout", use_stream, in_recv, WAITS },
    { "send-timeout", use_stream, in_send, WAITS },
    { "accept-timeout", use_listener, in_accept, WAITS },
#ifndef __aarch64__ /* where the kernel has restarted it before a tracer hears of it */
    { "terminal-timeout", use_timed_terminal, by_read, WAITS },
#endif
};

enum { CALLS = sizeof calls / sizeof *calls };

static long now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec % 100000 * 1000 + now.tv_nsec / 1000000;
}

/* Returns once a process sleeps, or with false once it has ended. */
static int await_sleep(pid_t pid)
{
    char path[32], stat[256] = "";
    sprintf(path, "/proc/%d/stat", pid);
    while (!strstr(stat, ") S ")) {
        int fd = open(path, O_RDONLY);
        if (read(fd, stat, sizeof stat - 1) <= 0 || strstr(stat, ") Z "))
            return 0;
        close(fd);
        usleep(1000);
    }
    return 1;
}

static long first_part(const struct call *call) { return call->size < FIRST ? call->size / 2 : FIRST; }

static void prepare_call(const struct call *call)
{
    for (int i = 0; i < SIZE; i++)
        pattern[i] = i % 251;
    call->open();
    if (call->role == RECEIVES)
        CHECK(write(far, pattern, first_part(call)) == first_part(call));
}

/* Moves the rest of the bytes at the far end. between is called as they go. */
static void release_call(const struct call *call, void (*between)(void))
{
    long done = call->role == RECEIVES ? first_part(call) : 0, n;
    for (long pause_at = 0; done < call->size; done += n) {
        if (done >= pause_at)
            between(), pause_at += SIZE / 4;
        n = call->size - done < FIRST ? call->size - done : FIRST;
        n = call->role == SENDS ? read(far, buffer + done, n) : write(far, pattern + done, n);
        CHECK(n > 0);
    }
    CHECK(call->role != SENDS || memcmp(buffer, pattern, SIZE) == 0);
}

/* Makes the call, and says how it ended. */
static const char *run_call(const struct call *call)
{
    long start = now_ms(), result = call->make();
    if (result < 0)
        return errno == EINTR ? "interrupted" : strerror(errno);
    if (result != call->size)
        return "interrupted";
    if (call->role == WAITS && now_ms() - start < TIMEOUT_MS - 20) /* the kernel counts some in ticks */
        return "early";
    return call->role == RECEIVES && memcmp(buffer, pattern, result) ? "garbled" : "whole";
}
