#include <stdio.h>

int greet(void) {
    puts("hello");
    return STATUS;
}
