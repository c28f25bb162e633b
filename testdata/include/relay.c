int helper(void);

int entry(void)
{
    return helper();
}
