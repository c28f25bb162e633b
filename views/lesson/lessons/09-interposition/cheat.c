int rand(void) { return 5; }
