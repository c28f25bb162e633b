#include <stdio.h>
#include <stdlib.h>

void missing(void);  // defined nowhere

void work(void)
{
    puts("plugin: half the work is done");
#ifdef BROKEN
    missing();
#endif
}

void give_up(void) { abort(); }  // never called
