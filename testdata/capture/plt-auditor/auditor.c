// Asks to see every call through a PLT.
#define _GNU_SOURCE
#include <link.h>

#if defined __x86_64__
#define PLTENTER la_x86_64_gnu_pltenter
#define REGISTERS La_x86_64_regs
#elif defined __i386__
#define PLTENTER la_i86_gnu_pltenter
#define REGISTERS La_i86_regs
#else
#define PLTENTER la_aarch64_gnu_pltenter
#define REGISTERS La_aarch64_regs
#endif

unsigned la_version(unsigned offered) { return offered; }

unsigned la_objopen(struct link_map *map, Lmid_t namespace, uintptr_t *cookie) { return LA_FLG_BINDTO | LA_FLG_BINDFROM; }

ElfW(Addr) PLTENTER(ElfW(Sym) * symbol, unsigned index, uintptr_t *from, uintptr_t *to, REGISTERS *registers, unsigned *flags,
                    const char *name, long *frame_size)
{
    return symbol->st_value;
}
