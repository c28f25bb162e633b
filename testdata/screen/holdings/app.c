extern int counter[3];
extern __thread int near;
int sum(void), read_far(void);

int main(void) { return counter[0] + near + sum() + read_far() != 11; }
