#include <stdio.h>

__thread int count = 100;

void add(int n) { count += n; }

void show(void) { printf("count is %d, at %p\n", count, &count); }
