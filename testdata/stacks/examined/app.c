// Prints where things are, and then calls dlerror. With a process ID, it tries to attach to that instead.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <unistd.h>

#define TELL(name, value) printf("%s %#lx\n", name, (unsigned long)(value))

extern ElfW(Dyn) _DYNAMIC[];
static __thread long own = 7;
static sem_t waiting;
const char *greeting = "hello there";

__attribute__((noinline)) void *wait_in_thread(void *unused)
{
    TELL("other-own", &own);
    sem_post(&waiting);
    for (;;)
        pause();
    return unused;
}

__attribute__((noinline)) int stop_here(void)
{
    return dlerror() == NULL; // the stop
}

int main(int argc, char **argv)
{
    // Yama makes an exception for root.
    if (getuid() == 0 && getenv("AS_NOBODY") && (setgid(65534) || setuid(65534) || prctl(PR_SET_DUMPABLE, 1)))
        return 2;
    if (argc > 1)
        return ptrace(PTRACE_SEIZE, atoi(argv[1]), NULL, NULL) != 0;

    struct link_map *plugin = dlopen("./plugin.so", RTLD_LAZY);
    long *(*theirs)(void) = plugin ? (long *(*)(void))dlsym(plugin, "address") : NULL;
    pthread_t thread;
    sem_init(&waiting, 0, 0);
    pthread_create(&thread, NULL, wait_in_thread, NULL);
    sem_wait(&waiting);
    TELL("own", &own);
    TELL("theirs", theirs ? theirs() : NULL);
    TELL("plugin", plugin);
    TELL("program", dlopen(NULL, RTLD_LAZY));
    TELL("dynamic", _DYNAMIC);
    TELL("entry", getauxval(AT_ENTRY));
    TELL("greeting", &greeting);
    fflush(stdout);
    return stop_here() ? 0 : 3;
}
