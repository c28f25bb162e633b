// work has a probe at each instruction. Its result depends on every register and flag that it uses.
#include <stdio.h>

#ifdef __aarch64__
#define PROTECTED __attribute__((target("branch-protection=standard")))
#else
#define PROTECTED
#endif

__asm__(".text\n.globl scratch\n.balign 16\nscratch: .zero 64");

static volatile unsigned table[4] = {3, 5, 7, 11};

__attribute__((noinline)) static unsigned twist(unsigned x) { return x * 2654435761u >> 3; }
static unsigned (*volatile indirect)(unsigned) = twist;

PROTECTED __attribute__((noinline)) unsigned long long work(int rounds, double scale) {
    unsigned long long sum = 0xfffffffffffffff0;
    for (int i = 0; i < rounds; i++) {
        int product;
        sum += table[i % 4] + __builtin_mul_overflow(i, 0x20000000, &product);
        sum += sum & 4 ? twist(sum) : indirect(product);
        sum ^= (int)(scale *= 1.5) < i * i ? sum << 7 : sum >> 3;
    }
    return sum;
}

int main(int argc, char **argv) { return printf("%llx\n", work(argc + 11, argc / 4.0)) < 0; }
