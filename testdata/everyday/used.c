int used(void) { return 0; }
