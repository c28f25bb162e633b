// First calls in a process that may only read, write and exit.
#include "check.h"
#include "slots.h"
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

int main(void) {
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    int wrong = 0;
    for (int i = 0; i < SLOTS; i++)
        wrong += call_slot(i, 1) != 1 + i;
    return syscall(SYS_exit, write(STDOUT_FILENO, "ok\n", 3) != 3 || wrong);
}
