// Comes after libgreet.so in the scope, so its definition is shadowed.
const char *salutation(void) { return "bonjour"; }
