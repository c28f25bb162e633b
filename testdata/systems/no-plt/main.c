int greet(void);

#if defined __aarch64__ && defined __clang__
// It ignores -fno-plt there. This is how gcc calls twice.
__asm__(".globl main; .type main, %function\n"
        "main: stp x19, x30, [sp, -16]!\n"
        "  adrp x0, :got:greet; ldr x19, [x0, :got_lo12:greet]\n"
        "  blr x19; mov w1, w0; blr x19\n"
        "  sub w0, w0, 7; ldp x19, x30, [sp], 16; ret\n"
        ".size main, . - main");
#else
int main(void) { return greet() + greet() != 14; }
#endif
