#include <stdio.h>

__attribute__((constructor)) static void begin(void) { printf("init %s\n", NAME); }
__attribute__((destructor)) static void end(void) { printf("fini %s\n", NAME); }
