// x86-64 and i386. A trampoline skips the red zone, calls entry, and jumps over its site.
// The flags are saved without pushf, which would leak a single step's trap flag.

enum { SP = 4, SPINS = 5000 }; // a hundred microseconds or so

#ifdef __x86_64__

enum { SYS_gettid = 186, SYS_futex = 202 };

__asm__(ROUTINE_HEADER("0", "16*8 + 8 + 128")
        "entry:\n"
        "  .irp r, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp, rsp, rbx, rdx, rcx, rax; push %\\r; .endr\n"
        "  lahf; seto %al; mov %eax, %ebx\n"
        "  lea 16*8 + 8 + 128(%rsp), %rax; mov %rax, 4*8(%rsp)\n"
        "  mov %rsp, %rdi\n"
        "  mov 16*8(%rsp), %rsi; add $2, %rsi\n"
        "  lea area(%rip), %rdx\n"
        "  mov %rsp, %rbp; and $-16, %rsp\n"
        "  call probe\n"
        "  mov %rbp, %rsp\n"
        "  mov %ebx, %eax; add $127, %al; sahf\n" // the addition overflows if the flag was set
        "  .irp r, rax, rcx, rdx, rbx, rbp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15; pop %\\r; .endr\n"
        "  ret\n"
        "load_byte: movzbl (%rdi), %eax; ret\n");

LOCAL u8 load_byte(const u8 *from);

static word system_call(word number, word a, word b, word c, word d) {
    register word r10 __asm__("r10") = d;
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10) : "rcx", "r11", "memory");
    return number;
}

#else

enum { SYS_gettid = 224, SYS_futex = 240 };

__asm__(ROUTINE_HEADER("0", "8*4 + 4 + 128")
        "entry:\n"
        "  .irp r, edi, esi, ebp, esp, ebx, edx, ecx, eax; push %\\r; .endr\n"
        "  lahf; seto %al; mov %eax, %ebx\n"
        "  lea 8*4 + 4 + 128(%esp), %eax; mov %eax, 4*4(%esp)\n"
        "  mov 8*4(%esp), %esi; add $2, %esi\n"
        "  call 1f; 1: pop %edx; sub $1b - area, %edx\n"
        "  mov %esp, %ebp; and $-16, %esp\n"
        "  push %eax; push %edx; push %esi; push %ebp\n"
        "  call probe\n"
        "  mov %ebp, %esp\n"
        "  mov %ebx, %eax; add $127, %al; sahf\n"
        "  .irp r, eax, ecx, edx, ebx, ebp, ebp, esi, edi; pop %\\r; .endr\n"
        "  ret\n"
        "load_byte: movzbl (%eax), %eax; ret\n");

LOCAL __attribute__((regparm(1))) u8 load_byte(const u8 *from);

static word system_call(word number, word a, word b, word c, word d) {
    __asm__ volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c), "S"(d) : "memory");
    return number;
}

#endif

static u32 compare_swap(u32 *shared, u32 old, u32 value) { return __sync_val_compare_and_swap(shared, old, value); }

static u64 ticks(void) { return __builtin_ia32_rdtsc(); }

// Linux keeps the processor's number, for getcpu, as the limit of a segment.
static u32 processor(void) {
    u32 cpu = 0x7b;
    __asm__ volatile("lsl %0, %0" : "+r"(cpu) : : "cc");
    return cpu;
}

static void relax(void) { __asm__ volatile("pause"); }

static void trap(word tag, word sp) { __asm__ volatile("int3" : : "a"(tag), "c"(sp) : "memory"); }
