// Uses its plugin once for each byte of input. With an argument it only sleeps.
#include "check.h"
#include "plugin.h"
#include <sys/prctl.h>
#include <time.h>

int main(int argc, char **argv) {
    char byte;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    if (argc > 1)
        return SAY("asleep\n"), nanosleep(&(struct timespec){3600}, NULL);
    do {
        use_plugin();
        SAY("used\n");
    } while (read(STDIN_FILENO, &byte, 1) == 1);
    SAY("ok\n");
    return 0;
}
