#include <unistd.h>

int call(void) { return CALL(); }
