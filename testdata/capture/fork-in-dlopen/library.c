// Both processes return from the dlopen that loads this, the child first.
#include <sys/wait.h>
#include <unistd.h>

__attribute__((constructor)) static void split(void) {
    if (fork() > 0)
        wait(NULL);
}
