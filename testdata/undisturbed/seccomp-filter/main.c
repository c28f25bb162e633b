#include "check.h"
#include "plugin.h"
#include "slots.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define FORBID(number) \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL)

static void on_trap(int signal) { (void)signal; }

int main(int argc, char **argv)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        FORBID(SYS_gettid),
        FORBID(SYS_futex),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = { sizeof rules / sizeof *rules, rules };
    sigset_t trap, after;
    sigemptyset(&trap);
    sigaddset(&trap, SIGTRAP);
    CHECK(signal(SIGTRAP, on_trap) != SIG_ERR && sigprocmask(SIG_BLOCK, &trap, NULL) == 0);
    if (argc == 1) {
        CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
        CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) == 0);
    }
    for (int i = 0; i < SLOTS; i++)
        CHECK(call_slot(i, 1) == 1 + i);
    use_plugin();
    CHECK(sigprocmask(SIG_UNBLOCK, &trap, &after) == 0 && sigismember(&after, SIGTRAP) && signal(SIGTRAP, SIG_DFL) == on_trap);
    SAY("ok: stage %d\n", argc);
    if (argc == 1)
        CHECK(execl(argv[0], argv[0], "again", (char *)NULL) == 0);
    return 0;
}
