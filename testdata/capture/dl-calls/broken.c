void absent(void);

void broken(void) { absent(); }
