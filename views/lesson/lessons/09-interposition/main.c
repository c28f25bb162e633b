#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    for (int i = 0; i < 3; i++)
        printf("rolled a %d\n", rand() % 6 + 1);
}
