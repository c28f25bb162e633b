void enrol(void);

int entry(void)
{
    enrol();
    return 0;
}
