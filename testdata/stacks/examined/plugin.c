__thread long theirs = 9;

long *address(void) { return &theirs; }
