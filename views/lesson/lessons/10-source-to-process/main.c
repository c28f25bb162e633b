#include <stdio.h>
#define SIDE 7

int square(int n);  // in square.c

int main(void)
{
    printf("%d\n", square(SIDE));
}
