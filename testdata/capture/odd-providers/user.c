extern char fixed[];
extern __thread int level;
__attribute__((weak)) void optional(void);

int as_expected(void) { return fixed == (char *)0x400100 && !optional && level == 2; }
