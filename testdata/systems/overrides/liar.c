#include <stddef.h>

size_t strnlen(const char *text, size_t limit) { return 0; }
