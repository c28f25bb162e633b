int entry(void);

__attribute__((constructor)) static void start(void) { entry(); }
