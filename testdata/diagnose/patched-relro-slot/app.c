int main(void)
{
    __asm__("mov %rax, puts@GOTPCREL(%rip)");
    return 0;
}
