#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int *volatile nowhere;

static int shape_is(const char *shape) { return !strcmp(getenv("SHAPE"), shape); }

static int parent_sleeps(void)
{
    char path[32], state = 'S';
    snprintf(path, sizeof path, "/proc/%d/stat", getppid());
    FILE *stat = fopen(path, "r");
    if (stat && fscanf(stat, "%*d %*s %c", &state))
        fclose(stat);
    return state == 'S';
}

__attribute__((noinline)) void wait_for_ever(int signal)
{
    if (!fork()) {
        while (!parent_sleeps())
            usleep(1000);
        kill(getppid(), signal);
        _exit(0);
    }
    for (;;)
        pause();
}

void clean_up(void)
{
    if (shape_is("destructor"))
        *nowhere = 1;
}

__attribute__((constructor)) static void start(void)
{
    if (shape_is("destructor"))
        atexit(clean_up);
    if (shape_is("nested"))
        dlopen("./absent.so", RTLD_LAZY);
    if (shape_is("terminated") || shape_is("killed"))
        wait_for_ever(shape_is("killed") ? SIGKILL : SIGTERM);
    __asm__ volatile("" ::: "memory");
}
