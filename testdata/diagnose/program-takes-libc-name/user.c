#include <unistd.h>

int entry(void)
{
    return getpgrp() < 0;
}
