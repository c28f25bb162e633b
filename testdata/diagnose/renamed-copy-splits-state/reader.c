int enrolled(void);

int entry(void)
{
    return enrolled() != 1;
}
