int *state;

int entry(void)
{
    return *state;
}
