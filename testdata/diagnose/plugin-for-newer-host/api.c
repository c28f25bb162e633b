int host_log(void)
{
    return 0;
}
