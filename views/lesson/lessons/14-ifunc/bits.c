static int by_loop(unsigned n) { return n ? n%2 + by_loop(n/2) : 0; }

__attribute__((target("popcnt")))
static int by_popcnt(unsigned n) { return __builtin_popcount(n); }

static int (*choose(void))(unsigned)
{
    __builtin_cpu_init();
    return __builtin_cpu_supports("popcnt") ? by_popcnt : by_loop;
}

int bits(unsigned n) __attribute__((ifunc("choose")));
