__thread int count;

int next(void) { return ++count; }

/* These keep the binding of count in the tracer's queue. */
int abs(int);
void *const ballast[50000] = { [0 ... 49999] = abs };
