void goodbye(void);  // came with release 1.1

int main(void) { goodbye(); }
