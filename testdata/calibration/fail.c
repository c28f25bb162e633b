// Preloaded, this makes a program that would have succeeded end with status 1. Its children are left alone.
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static pid_t program;

void _exit(int status)
{
    for (;;)
        syscall(SYS_exit_group, getpid() == program ? 1 : status);
}

static void end(int status, void *unused)
{
    fflush(NULL);
    _exit(status);
}

__attribute__((constructor)) static void start(void)
{
    program = getpid();
    unsetenv("LD_PRELOAD");
    on_exit(end, NULL);
}
