int log_line(void), helper(void);

int entry(void)
{
    return log_line() + helper();
}
