#include "check.h"
#include "plugin.h"
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

int main(void)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        CHECK(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0);
        raise(SIGUSR1);
        use_plugin();
        _exit(3);
    }
    CHECK(waitpid(child, &status, 0) == child && WIFSTOPPED(status) && WSTOPSIG(status) == SIGUSR1);
    CHECK(ptrace(PTRACE_CONT, child, NULL, NULL) == 0);
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 3);

    if ((child = fork()) == 0)
        _exit(sleep(20));
    long seized = ptrace(PTRACE_SEIZE, child, NULL, NULL);
    CHECK(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child && seized == 0);
    SAY("ok\n");
    return 0;
}
