#include <unistd.h>

int entry(void)
{
    return getpid() == 0;
}
