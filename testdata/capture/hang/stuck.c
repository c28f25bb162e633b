#include "check.h"

__attribute__((constructor)) static void wait_for_ever(void)
{
    SAY("stuck %d\n", getpid());
    for (;;)
        pause();
}
