#include "check.h"
#include "plugin.h"
#include "slots.h"
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static long install(struct sock_fprog *filter)
{
#if defined __aarch64__
    register long result __asm__("x0") = SECCOMP_SET_MODE_FILTER, x1 __asm__("x1") = 0, x8 __asm__("x8") = SYS_seccomp;
    register void *x2 __asm__("x2") = filter;
    __asm__ volatile("svc 0" : "+r"(result) : "r"(x1), "r"(x2), "r"(x8) : "memory");
#elif defined __i386__
    long result = SYS_seccomp;
    __asm__ volatile("int $0x80" : "+a"(result) : "b"(SECCOMP_SET_MODE_FILTER), "c"(0), "d"(filter) : "memory");
#else
    long result = SYS_seccomp;
    __asm__ volatile("syscall" : "+a"(result) : "D"(SECCOMP_SET_MODE_FILTER), "S"(0), "d"(filter) : "rcx", "r11", "memory");
#endif
    return result;
}

static void refuse(int number, unsigned action)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    CHECK(install(&(struct sock_fprog){ sizeof rules / sizeof *rules, rules }) == 0);
}

int main(void)
{
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    for (int i = 0; i < 4; i++) {
        int status;
        pid_t child = fork();
        if (child == 0) {
            refuse(i & 1 ? SYS_gettid : SYS_futex, i & 2 ? SECCOMP_RET_TRAP : SECCOMP_RET_ERRNO | EPERM);
            usleep(50000); /* the tracer falls asleep, and will have to be woken */
            use_plugin();
            _exit(call_slot(i, 1) != 1 + i);
        }
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    SAY("ok\n");
    return 0;
}
