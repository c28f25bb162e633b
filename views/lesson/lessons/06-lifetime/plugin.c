#include <stdio.h>

static int starts;

void _init(void) { puts("_init"); }
void _fini(void) { puts("_fini"); }

__attribute__((constructor))
static void set_up(void) { printf("set_up, start %d\n", ++starts); }

__attribute__((destructor))
static void tear_down(void) { puts("tear_down"); }
