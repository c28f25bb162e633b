static int (**variants)(void);

static int (*choose(void))(void)
{
    return variants[0];
}

int entry(void) __attribute__((ifunc("choose")));
