int re_comp(long dialect);

int entry(void)
{
    return re_comp(3);
}
