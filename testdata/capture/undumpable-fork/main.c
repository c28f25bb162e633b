/* Makes itself undumpable behind libc's back. Then it and its workers load a library.
 * The workers are many, so that a tracer short of descriptors has to reopen some. */
#include "check.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static void hide(void) { CHECK(syscall(SYS_prctl, PR_SET_DUMPABLE, 0, 0, 0, 0) == 0); }

int main(void)
{
    int start[2], status;
    CHECK(pipe(start) == 0);
    for (int i = 0; i < 40; i++) {
        if (i == 30)
            hide();
        if (fork() == 0) {
            char byte;
            hide();
            close(start[1]);
            CHECK(read(start[0], &byte, 1) == 0 && dlopen("libm.so.6", RTLD_NOW));
            CHECK(prctl(PR_GET_DUMPABLE) == 0);
            exit(0);
        }
    }
    close(start[1]);
    while (wait(&status) > 0)
        CHECK(status == 0);
    CHECK(dlopen("libm.so.6", RTLD_NOW));
    SAY("ok\n");
    return 0;
}
