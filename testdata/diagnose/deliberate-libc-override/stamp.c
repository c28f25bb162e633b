#include <stdio.h>
#include <time.h>
#include <unistd.h>

int entry(void)
{
    char line[32];
    int length = snprintf(line, sizeof line, "%ld\n", (long)time(NULL));
    return write(1, line, length) == length;
}
