#include <stdio.h>

void greet(void) { puts("Hello!"); }
void grumble(void) { puts("Go away."); }
