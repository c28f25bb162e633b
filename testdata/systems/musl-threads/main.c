// Threads use the functions that musl's loader does, all through its dlopen calls.
#include "check.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

static atomic_int rounds, done;

static void *churn(void *unused) {
    while (!done) {
        int fd = open("./libplugin.so", O_RDONLY);
        void *map = mmap(NULL, 12345, PROT_READ, MAP_PRIVATE, fd, 0);
        CHECK(map != MAP_FAILED && mprotect(map, 4096, PROT_NONE) == 0 && munmap(map, 12345) == 0 && close(fd) == 0);
        CHECK(open((char *)1, O_RDONLY) < 0);
        rounds++;
    }
    return unused;
}

int main(void) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&threads[i], NULL, churn, NULL) == 0);
    for (char name[] = "./libcopy0.so"; name[9] <= '9'; name[9]++) {
        for (int seen = rounds; rounds == seen;)
            sched_yield();
        CHECK(dlopen(name, RTLD_NOW));
    }
    done = 1;
    for (int i = 0; i < 2; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    return 0;
}
