int re_comp(long dialect)
{
    return dialect != 3;
}
