#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int call_getpid(void) { return getpid(); }
int call_rand(void) { return rand(); }
int call_getppid(void) { return getppid(); }
void *address_taken(void) { return (void *)rand; }

int main(void) { return fflush(stdout); }
