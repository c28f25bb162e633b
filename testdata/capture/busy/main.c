#include "check.h"
#include "plugin.h"
#include "slots.h"
#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static atomic_int done;

static void *load(void *unused)
{
    for (int i = 0; !done; i++) {
        use_plugin();
        CHECK(call_slot(i % SLOTS, 1) == 1 + i % SLOTS);
    }
    return unused;
}

static void *spawn(void *unused)
{
    while (!done) {
        int status;
        pid_t child = vfork();
        if (child == 0)
            _exit(execl("/bin/true", "true", (char *)NULL));
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    return unused;
}

static void *doze(void *unused)
{
    while (!done)
        CHECK(usleep(20000) == 0);
    return unused;
}

int main(void)
{
    void *(*jobs[])(void *) = { load, load, spawn, doze };
    pthread_t threads[sizeof jobs / sizeof *jobs];
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        CHECK(pthread_create(&threads[i], NULL, jobs[i], NULL) == 0);
    SAY("ready\n");
    char byte;
    CHECK(read(STDIN_FILENO, &byte, 1) == 0);
    done = 1;
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    SAY("ok\n");
    return 0;
}
