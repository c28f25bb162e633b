#ifdef __x86_64__
char far[2200L << 20];
#else
char far[150L << 20];
#endif
