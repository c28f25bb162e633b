#include <stdlib.h>

int run(const char *number) { return atoi(number); }
