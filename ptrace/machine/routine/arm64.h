// arm64. A trampoline pushes x30, calls entry, and jumps over its site.

enum { SP = 31, SPINS = 3000, SYS_gettid = 178, SYS_futex = 98 };

#define EACH_PAIR(op)                                                                                  \
    op " x0, x1, [sp]\n" op " x2, x3, [sp, 2*8]\n" op " x4, x5, [sp, 4*8]\n" op " x6, x7, [sp, 6*8]\n" \
    op " x8, x9, [sp, 8*8]\n" op " x10, x11, [sp, 10*8]\n" op " x12, x13, [sp, 12*8]\n"                \
    op " x14, x15, [sp, 14*8]\n" op " x16, x17, [sp, 16*8]\n" op " x18, x19, [sp, 18*8]\n"             \
    op " x20, x21, [sp, 20*8]\n" op " x22, x23, [sp, 22*8]\n" op " x24, x25, [sp, 24*8]\n"             \
    op " x26, x27, [sp, 26*8]\n" op " x28, x29, [sp, 28*8]\n"

__asm__(ROUTINE_HEADER("compare_swap - area", "34*8 + 16")
        "entry:\n"
        "  sub sp, sp, 34*8\n" EACH_PAIR("stp")
        "  mov x19, x30; mrs x20, nzcv\n"
        "  ldr x30, [sp, 34*8]\n"
        "  hint 7\n" // xpaclri: the return address without its signature
        "  add x0, sp, 34*8 + 16; stp x30, x0, [sp, 30*8]\n"
        "  str x19, [sp, 32*8]\n" // where x86 has it too
        "  mov x0, sp; add x1, x19, 4; adr x2, area\n"
        "  bl probe\n"
        "  mov x30, x19; msr nzcv, x20\n" EACH_PAIR("ldp")
        "  add sp, sp, 34*8\n"
        "  ret\n"
        "load_byte: ldrb w0, [x0]; ret\n"
        // Not every processor has cas. A single step would fail the store for ever,
        // so the tracer runs this function for a thread that it steps.
        "compare_swap:\n"
        "  ldaxr w3, [x0]; cmp w3, w1; b.ne 1f\n"
        "  stlxr w4, w2, [x0]; cbnz w4, compare_swap\n"
        "1: dmb ish; mov w0, w3; ret\n");

LOCAL u8 load_byte(const u8 *from);
LOCAL u32 compare_swap(u32 *shared, u32 old, u32 value);

// The tracer may make the thread run a call of its own from here, which costs it x17.
static word system_call(word number, word a, word b, word c, word d) {
    register word x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "x17", "memory");
    return x0;
}

static u64 ticks(void) {
    u64 count;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(count));
    return count;
}

// Only a system call could tell. The tracer gives itself another number if there is more than one.
static u32 processor(void) { return 0; }

static void relax(void) { __asm__ volatile("isb"); }

static void trap(word tag, word sp) {
    register word x0 __asm__("x0") = tag, x1 __asm__("x1") = sp;
    __asm__ volatile("brk 0" : : "r"(x0), "r"(x1) : "memory");
}
