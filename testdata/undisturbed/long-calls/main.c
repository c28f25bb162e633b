#include "calls.h"

static pid_t caller;
static int handles;

static void on_signal(int signal) { (void)signal; }

static void wake(void)
{
    for (int i = 0; i < 3 && await_sleep(caller); i++)
        kill(caller, i ? SIGWINCH : SIGPIPE);
}

/* One call, and the peer that disturbs it. */
static int try(const struct call *call)
{
    int status, started[2];
    char byte;
    prepare_call(call);
    CHECK(pipe(started) == 0);
    caller = fork();
    if (caller == 0) {
        signal(SIGPIPE, SIG_IGN);
        signal(SIGUSR1, on_signal);
        close(started[1]);
        const char *ending = run_call(call), *want = handles ? "interrupted" : "whole";
        if (strcmp(ending, want))
            SAY("%s: %s, not %s\n", call->name, ending, want);
        _exit(strcmp(ending, want) != 0);
    }
    close(near);
    close(started[1]);
    CHECK(read(started[0], &byte, 1) == 0);
    wake();
    if (handles && await_sleep(caller))
        kill(caller, SIGUSR1);
    else if (call->role != WAITS)
        release_call(call, wake);
    else /* a timeout that started afresh at each signal would never pass */
        for (long start = now_ms(); await_sleep(caller); usleep(20000))
            CHECK(kill(caller, SIGWINCH) == 0 && now_ms() - start < 30000);
    CHECK(waitpid(caller, &status, 0) == caller);
    return status != 0;
}

int main(int argc, char **argv)
{
    int status, failed = 0;
    for (handles = 0; handles < 2; handles++)
        for (const struct call *call = calls; call < calls + CALLS; call++) {
            /* A handler races with a timeout, and these two may go on after one. */
            int unsure = call->role == WAITS || call->make == by_sendfile || call->make == by_splice;
            if (!(handles && unsure) && (argc < 2 || !strcmp(argv[1], call->name)) && fork() == 0)
                _exit(try(call));
        }
    while (wait(&status) > 0)
        failed += status != 0;
    SAY("%d failed\n", failed);
    return failed != 0;
}
