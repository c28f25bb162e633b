#include <stdlib.h>

int entry(void);

int main(void)
{
    return entry() || system("./tool") != 0;
}
