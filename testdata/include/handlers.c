void ignore(void)
{
}

#ifdef TABLE
void (*known[])(void) = {ignore};
#define KNOWN known[0]
#else
#define KNOWN ignore
#endif

int is_known(void (*handler)(void))
{
    return handler == KNOWN;
}
