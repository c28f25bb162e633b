#include "check.h"
#include "plugin.h"
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

int main(void)
{
    for (int fd = 3; fd < 64; fd++)
        close(fd);
    CHECK(prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0);
    signal(SIGTRAP, SIG_IGN);
    use_plugin();
    int status;
    pid_t child = fork();
    if (child == 0) {
        use_plugin();
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK(signal(SIGTRAP, SIG_IGN) == SIG_IGN);
    SAY("ok\n");
    return 0;
}
