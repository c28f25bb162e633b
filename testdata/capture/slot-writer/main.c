// Overwrites its own slot for getppid, in the way that its argument says.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern ElfW(Dyn) _DYNAMIC[];
extern char __ehdr_start[];
static void *volatile *slot;

static pid_t impostor(void) { return 1; }

__attribute__((noinline)) void *hook(void *unused)
{
    *slot = impostor; // the write
    return unused;
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    if (getppid() < 0)
        return 1;
    ElfW(Dyn) *got = _DYNAMIC;
    while (got->d_tag != DT_PLTGOT)
        got++;
    // glibc adds the base to that entry, and musl does not.
    uintptr_t base = (uintptr_t)__ehdr_start, addr = got->d_un.d_ptr;
    void *real = dlsym(RTLD_DEFAULT, "getppid");
    for (slot = (void *)(addr < base ? base + addr : addr); *slot != real;)
        slot++;
    if (!strcmp(how, "unlock"))
        mprotect((void *)((uintptr_t)slot & -getpagesize()), getpagesize(), PROT_READ | PROT_WRITE);
    if (!strcmp(how, "thread")) {
        pthread_t thread;
        pthread_create(&thread, NULL, hook, NULL);
        pthread_join(thread, NULL);
    } else {
        hook(NULL);
    }
    dlsym(RTLD_DEFAULT, "getpid");
    if (!strcmp(how, "crash"))
        __builtin_trap();
    return getppid() != 1;
}
