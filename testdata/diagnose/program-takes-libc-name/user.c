#include <unistd.h>

int entry(void)
{
    return access(".", F_OK) != 0;
}
