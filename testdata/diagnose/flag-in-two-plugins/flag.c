void add_flag(int *);

int verbose;

__attribute__((constructor)) static void define_flag(void)
{
    add_flag(&verbose);
}
