static int storage;
int *table;

__attribute__((constructor)) static void make_table(void)
{
    table = &storage;
}
