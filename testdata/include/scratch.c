__thread char scratch[SIZE];

int entry(void)
{
    return scratch[0];
}
