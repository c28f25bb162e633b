static int registered;

void enrol(void)
{
    registered++;
}

int enrolled(void)
{
    return registered;
}
