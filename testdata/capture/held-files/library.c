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
int main(void) { return 0; }
#endif
