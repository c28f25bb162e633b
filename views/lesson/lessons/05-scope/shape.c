#include <stdio.h>

const char *colour(void);  // somebody else will have it

void draw(void) { printf("a %s square\n", colour()); }
