#include "check.h"
#include "plugin.h"
#include <signal.h>

int main(void)
{
    sigset_t mask;
    sigfillset(&mask);
    CHECK(sigprocmask(SIG_BLOCK, &mask, NULL) == 0);
    use_plugin();
    CHECK(sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, SIGTRAP));
    SAY("ok\n");
    return 0;
}
