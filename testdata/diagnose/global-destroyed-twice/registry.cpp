#include <stdlib.h>

struct Registry {
    void *slots = malloc(64);
    ~Registry() { free(slots); }
};

Registry registry;
