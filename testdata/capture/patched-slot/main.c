#include "check.h"
#include "plugin.h"
#include <sys/prctl.h>

extern void *_GLOBAL_OFFSET_TABLE_[];

static pid_t impostor(void) { return 1; }

int main(void)
{
    void *real = dlsym(RTLD_DEFAULT, "getppid"), *volatile *slot = _GLOBAL_OFFSET_TABLE_;
    CHECK(getppid() != 1);
    while (*slot != real)
        slot++;
    *slot = impostor;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    SAY("ready\n");
    for (char byte; read(STDIN_FILENO, &byte, 1) == 1;) {
        use_plugin();
        SAY("loaded\n");
    }
    return 0;
}
