#include <math.h>

int entry(void)
{
    return cbrt(8) != 2;
}
