#include <stdlib.h>

char *getenv(const char *name)
{
    char *value = getenv(name);
    return value ? value : "unset";
}
