// The routine that every trampoline calls, to append a record to the ring. It runs
// inside the traced program, so it uses no library, no vector register and no errno.
// After a change, run go generate in ptrace/machine.

typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef unsigned long word;

// An architecture's header starts the code with ROUTINE_HEADER, and supplies:
//
//   entry         saves the registers and flags, calls probe, and restores them
//   load_byte     reads memory; if that faults, the tracer makes it give zero
//   compare_swap  gives what the word held, and orders all memory
//   system_call, ticks, processor, relax, trap, SP, SPINS, the SYS_ numbers
//
// See machine.Routine for the header. SAVED_DEPTH is how far below the program's stack pointer entry saves.
#define ROUTINE_HEADER(exclusive, saved_depth) \
    ".text\n"                                  \
    "area: .zero 32\n"                         \
    ".long entry - area, load_byte - area, " exclusive ", " saved_depth "\n"
#define LOCAL __attribute__((visibility("hidden")))

#if defined(__aarch64__)
#include "arm64.h"
#else
#include "x86.h"
#endif

// These mirror ptrace's segment_linux.go, area_linux.go and probe_linux.go, and machine.Operand.
enum {
    MAX_ARGS = 7,
    RECORD_COUNT = 4096,
    TEXT_SIZE = 160,
    AREA_SIZE = 128 << 10,
    NAPPING = 1,
    SLEEPING = 2,
    TAG_WAIT = 1 << 13,
    TAG_TEXT = 1 << 14,
    TAG_GATED = 1 << 15,
    TAG_ONLY_SHIFT = 16,
    FUTEX_WAIT = 0,
    FUTEX_WAKE = 1,
    FUTEX_OWNER_DIED = 0x40000000,
};
#define OWNER_ASLEEP 0x80000000u
#define NO_TAG 0xffffffffu
#define NO_CPU 0xffffffffu

struct record {
    u32 owner, next, tag, token, cpu, unused;
    u64 ticks, sp, args[MAX_ARGS];
    u8 text[TEXT_SIZE];
};

struct ring {
    u32 tracer, hold_all, tracer_cpu, asleep, bell, full, gap[10];
    u32 claimed, gap2[15];
    u32 newest, gap3[31];
    struct record records[RECORD_COUNT];
};

struct area {
    u64 ring;
    u32 token, gate, silent;
    u8 code[AREA_SIZE - 8 - 20];
    u32 only_thread;
};

struct operand {
    u8 base, index, scale, memory;
    int disp;
} __attribute__((packed));

struct site {
    u32 tag, count;
    struct operand args[];
} __attribute__((packed));

#define LOAD(shared) __atomic_load_n(&(shared), __ATOMIC_SEQ_CST)
#define STORE(shared, value) __atomic_store_n(&(shared), value, __ATOMIC_RELEASE)

static u32 increment(u32 *counter) {
    u32 old;
    do
        old = LOAD(*counter);
    while (compare_swap(counter, old, old + 1) != old);
    return old;
}

static int tracer_died(struct ring *ring) { return LOAD(ring->tracer) & FUTEX_OWNER_DIED; }

// Only a seccomp filter that the tracer did not see coming makes the routine's calls fail.
static int refused(word result) { return (long)result < 0; }

static void wake_tracer(struct ring *ring) {
    STORE(ring->asleep, 0);
    increment(&ring->bell);
    if (refused(system_call(SYS_futex, (word)&ring->bell, FUTEX_WAKE, 1, 0)))
        trap(NO_TAG, 0);
}

// nap sleeps while a word holds a value, but not for long: nobody wakes it if the tracer dies.
static void nap(u32 *futex, u32 value) {
    volatile long timeout[2];
    timeout[0] = 0, timeout[1] = 100 * 1000 * 1000;
    system_call(SYS_futex, (word)futex, FUTEX_WAIT, value, (word)timeout);
}

static word evaluate(const struct operand *op, const word *registers) {
    word value = op->disp;
    if (op->base)
        value += registers[op->base - 1];
    if (op->index)
        value += registers[op->index - 1] * op->scale;
    return op->memory ? *(const word *)value : value;
}

// claim takes a free record, and waits for one if it must. It fails if the tracer dies.
static struct record *claim(struct ring *ring, u32 tid) {
    do {
        struct record *record = &ring->records[increment(&ring->claimed) % RECORD_COUNT];
        if (compare_swap(&record->owner, 0, tid) == 0)
            return record;
        STORE(ring->full, 1);
        wake_tracer(ring);
        nap(&ring->full, 1);
    } while (!tracer_died(ring));
    return 0;
}

// copy_text reports whether the whole string fits.
static int copy_text(u8 *to, const u8 *from) {
    for (int i = 0; i < TEXT_SIZE; i++)
        if (!(to[i] = from ? load_byte(from + i) : 0))
            return 1;
    return 0;
}

static void publish(struct ring *ring, struct record *record) {
    u32 next;
    do
        record->next = next = LOAD(ring->newest);
    while (compare_swap(&ring->newest, next, record - ring->records + 1) != next);
}

// await returns once the tracer has freed the record, or has died.
static void await(struct ring *ring, struct record *record, u32 tid) {
    // On the tracer's own processor, or with none idle, spinning would keep others from running.
    for (u32 spins = 0, cpu = processor(); spins < SPINS; spins++) {
        u32 tracer_cpu = LOAD(ring->tracer_cpu);
        if (tracer_cpu == cpu || tracer_cpu == NO_CPU)
            break;
        if (LOAD(record->owner) != tid)
            return;
        relax();
    }
    if (compare_swap(&record->owner, tid, tid | OWNER_ASLEEP) != tid)
        return;
    do
        nap(&record->owner, tid | OWNER_ASLEEP);
    while (LOAD(record->owner) == (tid | OWNER_ASLEEP) && !tracer_died(ring));
}

__attribute__((used)) static void probe(const word *registers, const struct site *site, const struct area *area) {
    struct ring *ring = (struct ring *)(word)area->ring;
    u32 tag = site->tag, only = tag >> TAG_ONLY_SHIFT;
    if (tracer_died(ring) || (tag & TAG_GATED && !area->gate) || (only && (u32)evaluate(site->args, registers) != only))
        return;
    word tid = area->only_thread;
    if (!tid && !area->silent)
        tid = system_call(SYS_gettid, 0, 0, 0, 0);
    if (area->silent || !tid || refused(tid)) { // a seccomp filter stands against the system calls below
        trap(tag, registers[SP]);
        return;
    }

    struct record *record = claim(ring, tid);
    if (!record)
        return;
    record->ticks = ticks();
    record->cpu = processor();
    record->token = area->token;
    record->sp = registers[SP];
    for (u32 i = 0; i < MAX_ARGS; i++)
        record->args[i] = i < site->count ? evaluate(&site->args[i], registers) : 0;
    // The tracer reads a text that is too long while the thread waits.
    if ((tag & TAG_TEXT && !copy_text(record->text, (const u8 *)(word)record->args[0])) || LOAD(ring->hold_all))
        tag |= TAG_WAIT;
    record->tag = tag;
    if (LOAD(record->owner) != tid) // a later tracer has put its own ring here
        return;
    publish(ring, record);

    // A tracer that only naps will come by itself, but too late for a thread that waits.
    if (LOAD(ring->asleep) >= (tag & TAG_WAIT ? NAPPING : SLEEPING))
        wake_tracer(ring);
    if (tag & TAG_WAIT)
        await(ring, record, tid);
}
