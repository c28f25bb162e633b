extern int *table;

__attribute__((constructor)) static void warm_up(void)
{
    table[0] = 1;
}
