/* Prints each signal that it gets, and its value if it was queued. It takes them with a
 * handler, or with sigwaitinfo if it has an argument. SIGRTMAX ends it. */
#include "check.h"
#include <signal.h>

static void report(int signal, siginfo_t *info, void *context)
{
    (void)context;
    SAY("%d %d\n", signal, info->si_code == SI_QUEUE ? info->si_value.sival_int : 0);
    if (signal == SIGRTMAX)
        _exit(0);
}

int main(int argc, char **argv)
{
    struct sigaction action = { .sa_sigaction = report, .sa_flags = SA_SIGINFO };
    siginfo_t info;
    (void)argv;
    sigfillset(&action.sa_mask);
    if (argc > 1)
        sigprocmask(SIG_BLOCK, &action.sa_mask, NULL);
    else
        for (int signal = 1; signal <= SIGRTMAX; signal++)
            sigaction(signal, &action, NULL);
    SAY("ready\n");
    for (;;)
        if (argc == 1)
            pause();
        else if (sigwaitinfo(&action.sa_mask, &info) > 0)
            report(info.si_signo, &info, NULL);
}
