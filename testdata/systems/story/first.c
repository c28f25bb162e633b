#define NAME "libfirst.so"
#include "routines.h"

extern __thread int calls;
int second(void);
int optional(void) __attribute__((weak));

int shared = 7;

int first(void) { return optional ? optional() : second() + calls; }
int never_called(void) { return 0; }
