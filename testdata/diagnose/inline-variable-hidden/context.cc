#include "context.h"

int context() { return current; }
