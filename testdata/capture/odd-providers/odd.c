__asm__(".globl fixed\n.set fixed, 0x400100");

static void (*choose(void))(void) { return 0; }
void optional(void) __attribute__((ifunc("choose")));

__attribute__((weak)) __thread int level = 1;
