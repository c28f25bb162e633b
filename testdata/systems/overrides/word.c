const char *part(void), *extra(void), *word(void);

const char *NAME(void) { return WORD; }

const char *other(void) { return "other"; }
