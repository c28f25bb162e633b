#include "check.h"
#include <sys/wait.h>

int main(void)
{
    if (vfork() == 0)
        _exit(execl("./id", "id", "-u", (char *)NULL));
    CHECK(wait(NULL) > 0);
    return execl("./id", "id", "-u", (char *)NULL);
}
