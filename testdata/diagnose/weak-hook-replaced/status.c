int on_error(void)
{
    return 1;
}
