int nice(int value)
{
    return value + 100;
}

int entry(void)
{
    return nice(0) != 100;
}
