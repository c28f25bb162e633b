/* Large enough for ldtui to map it. */
const char table[100000] = {1};

int absent(void);

int entry(void)
{
#if defined BROKEN
    return absent();
#elif defined OTHER
    return 2;
#else
    return 1;
#endif
}

#ifdef PROGRAM
#include <dlfcn.h>

/* Its stack is still being looked up when it has exited. */
int main(void) { return !dlopen(0, RTLD_NOW); }
#endif
