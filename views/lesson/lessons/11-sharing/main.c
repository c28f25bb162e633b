#include <stdio.h>
#include <stdlib.h>

int *add(int n);  // in libtally.so

int main(int argc, char **argv)
{
    int *total = add(atoi(argv[1]));
    printf("total is %d, at %p\n", *total, (void *)total);
}
