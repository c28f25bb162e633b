__attribute__((constructor)) static void warm_up(void)
{
#ifdef NATIVE
    __asm__("ud2");
#endif
}
