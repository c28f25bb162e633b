#include <unistd.h>

__attribute__((constructor)) static void slow_plugin(void) { usleep(500000); }
