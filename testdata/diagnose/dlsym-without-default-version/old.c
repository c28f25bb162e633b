int old_entry(void)
{
    return 0;
}

__asm__(".symver old_entry, entry@V1");
