#include <stdio.h>

#ifdef OLD
void hello(void)   { puts("hello from release 1.0"); }
#else
void hello(void)   { puts("hello from release 1.1"); }
void goodbye(void) { puts("goodbye"); }
#endif
