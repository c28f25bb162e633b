#include "check.h"
#include "plugin.h"
#include <pthread.h>
#include <stdlib.h>

static int lifeline[2];

static void *outlive(void *unused)
{
    char byte;
    CHECK(read(lifeline[0], &byte, 1) == 0);
    usleep(100000);
    use_plugin();
    SAY("ok: the child's thread outlived everything\n");
    exit(0);
    return unused;
}

static void *carry_on(void *unused)
{
    usleep(50000);
    use_plugin();
    SAY("the parent's thread outlived its leader\n");
    exit(0);
    return unused;
}

int main(void)
{
    pthread_t thread;
    CHECK(pipe(lifeline) == 0);
    pid_t child = fork();
    if (child == 0)
        close(lifeline[1]);
    CHECK(pthread_create(&thread, NULL, child ? carry_on : outlive, NULL) == 0);
    pthread_exit(NULL);
}
