int greet(void) { return 7; }
