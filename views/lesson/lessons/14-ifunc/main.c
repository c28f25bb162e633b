#include <stdio.h>

int bits(unsigned n);  // in libbits.so

int main(void)
{
    printf("%d\n", bits(255));
}
