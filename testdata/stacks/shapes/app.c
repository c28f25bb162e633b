// Each argument leads to a stack of another shape.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KEPT __attribute__((noinline))
// A call that something follows is no tail call, and so keeps its caller's frame.
#define STAY() __asm__ volatile("" ::: "memory")

static void (*volatile callback)(void);
static int *volatile nowhere;
static volatile int size = 100;

static inline __attribute__((always_inline)) void *open_plugin(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_LAZY);
    STAY();
    return plugin;
}

KEPT void *load_plugins(void) { return open_plugin(); }

// Its frame can be found only through the frame pointer.
KEPT void use_plugin(void)
{
    volatile char scratch[size];
    void *plugin = load_plugins();
    scratch[0] = dlsym(plugin, "absent") != NULL;
    dlclose(plugin);
    STAY();
}

KEPT void *worker(void *unused)
{
    use_plugin();
    STAY();
    return unused;
}

KEPT void call_back(void)
{
    callback();
    STAY();
}

KEPT void touch(void) { *nowhere = 1; }

KEPT void handler(int signal)
{
    __builtin_trap();
}

KEPT void ask_the_time(void)
{
    clock_gettime(CLOCK_MONOTONIC_COARSE, (struct timespec *)8);
    STAY();
}

KEPT void recurse(void)
{
    volatile char scratch[200];
    scratch[0] = 0;
    if (size)
        recurse();
    scratch[1] = 0;
}

KEPT void give_up(void) { abort(); }

int main(int argc, char **argv)
{
    const char *shape = argc > 1 ? argv[1] : "calls";
    setenv("SHAPE", shape, 1);
    if (!strcmp(shape, "thread")) {
        pthread_t thread;
        pthread_create(&thread, NULL, worker, NULL);
        pthread_join(thread, NULL);
    } else if (!strcmp(shape, "null")) {
        call_back();
    } else if (!strcmp(shape, "unloaded")) {
        void *plugin = load_plugins();
        callback = (void (*)(void))dlsym(plugin, "clean_up");
        dlclose(plugin);
        call_back();
    } else if (!strcmp(shape, "handler") || !strcmp(shape, "info-handler")) {
        sigaction(SIGSEGV, &(struct sigaction){.sa_handler = handler, .sa_flags = *shape == 'i' ? SA_SIGINFO : 0}, NULL);
        touch();
    } else if (!strcmp(shape, "vdso")) {
        ask_the_time();
    } else if (!strcmp(shape, "overflow")) {
        recurse();
    } else if (!strcmp(shape, "abort")) {
        give_up();
    } else {
        use_plugin();
    }
    return 0;
}
