#include "routines.h"

int CALLS(void);

int entry(void) { return CALLS(); }
