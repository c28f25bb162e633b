#include "check.h"
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

int main(void)
{
    long child = syscall(SYS_clone, CLONE_UNTRACED | SIGCHLD, 0, 0, 0, 0);
    if (child == 0)
        _exit(getuid() == (uid_t)-1);
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    return getgid() == (gid_t)-1;
}
