__attribute__((weak)) int on_error(void)
{
    return 0;
}

int entry(void)
{
    return on_error();
}
