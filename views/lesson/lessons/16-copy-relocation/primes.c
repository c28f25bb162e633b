#include <stdio.h>

#ifdef MORE
int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
#else
int primes[] = {2, 3, 5, 7};
#endif

void show(void) { printf("library: primes is at %p\n", primes); }
