// Waits for the end of its input. With an argument, it first points its slot for gone elsewhere.
#include <stdio.h>

int same(void), upgraded(void), gone(void), relinked(void);
extern void *_GLOBAL_OFFSET_TABLE_[];

static int hook(void) { return 0; }

int main(int argc, char **argv) {
    void *before[8];
    for (int i = 3; argc > 1 && i < 8; i++) before[i] = _GLOBAL_OFFSET_TABLE_[i];
    gone();
    for (int i = 3; argc > 1 && i < 8; i++)
        if (before[i] != _GLOBAL_OFFSET_TABLE_[i]) _GLOBAL_OFFSET_TABLE_[i] = hook;
    printf("%d\n", same() + upgraded() + relinked());
    fflush(stdout);
    return getchar() != EOF;
}
