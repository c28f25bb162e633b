#include <stdio.h>

int entry(void)
{
    char line[32];
    snprintf(line, sizeof line, "%d items", 3);
    return printf("%s!\n", line) < 0;
}
