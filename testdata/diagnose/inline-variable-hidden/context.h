inline thread_local int current;
__attribute__((visibility("default"))) int context();
