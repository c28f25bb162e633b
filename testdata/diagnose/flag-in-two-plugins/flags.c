#include <stdlib.h>

void add_flag(int *flag)
{
    static int added;
    if (added++)
        exit(1);
}
