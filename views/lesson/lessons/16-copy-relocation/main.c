#include <stdio.h>

extern int primes[];  // in libprimes.so
void show(void);

int main(void)
{
    printf("app:     primes is at %p\n", primes);
    show();
}
