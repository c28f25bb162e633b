int tally(int);

int entry(void)
{
    return tally(2) != 3;
}
