#include "check.h"
#include <link.h>
#include <string.h>

int greet(void);
extern char __ehdr_start;

static ElfW(Addr) entry(ElfW(Sxword) tag)
{
    ElfW(Dyn) *d = _DYNAMIC;
    while (d->d_tag != tag)
        d++;
    return d->d_un.d_ptr;
}

static void *volatile *slot_of(const char *name)
{
    const ElfW(Sym) *symbols = (void *)entry(DT_SYMTAB);
    const ElfW(Rela) *reloc = (void *)entry(DT_JMPREL);
    while (strcmp((char *)entry(DT_STRTAB) + symbols[ELF64_R_SYM(reloc->r_info)].st_name, name))
        reloc++;
    return (void *)(&__ehdr_start + reloc->r_offset);
}

int main(void)
{
    void *volatile *slot = slot_of("greet");
    void *before = *slot;
    CHECK(greet() == 7 && greet() == 7);
    SAY("%p %p %p\n", (void *)slot, before, *slot);
    return 0;
}
