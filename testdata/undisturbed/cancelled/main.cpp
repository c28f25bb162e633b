#include "check.h"
#include <atomic>
#include <dlfcn.h>
#include <pthread.h>

static std::atomic<int> rounds, cleanups;

struct Guard {
    ~Guard() { cleanups++; }
};

// With no error to report, dlerror takes no lock. It is called through a pointer that may throw.
static char *(*volatile call)() = dlerror;

__attribute__((noinline)) static void spin()
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr);
    for (;; rounds++)
        call();
}

static void *work(void *)
{
    static void (*volatile run)() = spin;
    Guard guard;
    run();
    return nullptr;
}

int main()
{
    for (int i = 1; i <= 10; i++) {
        pthread_t thread;
        rounds = 0;
        CHECK(pthread_create(&thread, nullptr, work, nullptr) == 0);
        while (rounds < 3)
            usleep(50);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, nullptr) == 0 && cleanups == i);
    }
    SAY("ok\n");
    return 0;
}
