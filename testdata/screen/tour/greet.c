#include <stdio.h>

const char *salutation(void) { return "hello"; }
void greet(const char *name) { printf("%s, %s\n", salutation(), name); }
void farewell(const char *name) { printf("goodbye, %s\n", name); }
