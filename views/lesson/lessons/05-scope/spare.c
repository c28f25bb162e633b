#include <stdio.h>

__attribute__((constructor))  // runs when the library is loaded
static void hello(void) { puts("libspare.so is here"); }
