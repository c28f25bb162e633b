#include <stdio.h>

void greet(const char *name) { printf("Hello, %s!\n", name); }

// These give the hash table something to hold.
void wave(void) {}
void bow(void) {}
void nod(void) {}
void smile(void) {}
void salute(void) {}
