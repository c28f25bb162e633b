#include <stdlib.h>

__thread int count;

__attribute__((constructor)) static void set_up(void) { count = 1; }
__attribute__((destructor)) static void tear_down(void) { count = 0; }

int tool(void) { return (int)strtol("5", NULL, 10); }
