#define NAME "libsecond.so"
#include "routines.h"

__thread int calls;

int second(void) { return ++calls; }
