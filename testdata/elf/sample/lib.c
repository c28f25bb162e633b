// No headers, so that this also builds for machines whose C library is absent.
extern int plain(void), taken(void), last(void);
extern int optional(void) __attribute__((weak));
extern int outside[];
extern __thread int foreign_tls;

int counter = 1;
int *into_outside = &outside[3];
static int table[4];
int *relative[] = {table, table + 1, table + 2, table + 3};

__thread int exported_tls;
static __thread int own_tls __attribute__((tls_model("initial-exec")));

int call_plain(void) { return plain(); }
int call_taken(void) { return taken(); }
int call_last(void) { return last(); }
void *address_taken(void) { return (void *)taken; }
int use_weak(void) { return optional ? optional() : 0; }
int use_tls(void) { return foreign_tls + exported_tls + own_tls++; }

__attribute__((constructor)) static void start_up(void) { counter++; }

int twice_old(void) { return 1; }
int twice_new(void) { return 2; }
__asm__(".symver twice_old, twice@V1");
__asm__(".symver twice_new, twice@@V2");

int late(void) { return 3; }
int retired_old(void) { return 4; }
__asm__(".symver retired_old, retired@V2");
