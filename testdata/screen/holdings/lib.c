int counter[3] = {7};
__thread int near = 1, far = 2;

static int quick_sum(void) { return 1; }
static int (*choose_sum(void))(void) { return quick_sum; }
int sum(void) __attribute__((ifunc("choose_sum")));

int read_far(void) { return far; }
