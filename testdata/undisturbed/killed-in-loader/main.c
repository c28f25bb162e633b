#include "check.h"
#include "plugin.h"
#include <signal.h>
#include <sys/wait.h>

int main(void)
{
    for (int round = 0; round < 40; round++) {
        pid_t child = fork();
        while (child == 0) {
            use_plugin();
            for (int i = 0; i < 200; i++)
                CHECK(dlsym(RTLD_DEFAULT, "puts"));
        }
        int status;
        usleep(round * 37);
        CHECK(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status));
        use_plugin();
    }
    SAY("ok\n");
    return 0;
}
