int NAME(void) { return RELEASE; }
