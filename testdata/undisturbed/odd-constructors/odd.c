#include "check.h"
#include "plugin.h"
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unwind.h>

static void *first_call(void *unused)
{
    return getppid() ? unused : NULL;
}

__attribute__((constructor)) static void begin(void)
{
    use_plugin();
    int status;
    pid_t child = fork();
    if (child == 0)
        return; /* The child finishes dlopen too. */
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, first_call, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static _Unwind_Reason_Code look(struct _Unwind_Context *frame, void *found)
{
    Dl_info info;
    if (dladdr((void *)_Unwind_GetIP(frame), &info) && info.dli_sname && !strcmp(info.dli_sname, "main"))
        *(int *)found = 1;
    return _URC_NO_REASON;
}

__attribute__((destructor)) static void end(void)
{
    int found = 0;
    _Unwind_Backtrace(look, &found);
    SAY("the destructor sees main: %d\n", found);
}
