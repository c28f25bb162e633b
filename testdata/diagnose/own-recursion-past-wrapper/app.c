#include <stdlib.h>

static int descend(void)
{
    volatile char unwritten[200];
    unwritten[0] = 1;
    return getenv("BOTTOM") ? 0 : descend() + unwritten[0];
}

int main(void)
{
    return descend();
}
