#define QUOTE(name) #name
#define TEXT(name) QUOTE(name)

const char *helper(void) { return TEXT(NAME); }

const char *NAME(void) { return helper(); }
