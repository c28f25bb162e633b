// Under RTLD_LAZY, musl fills a slot when a later dlopen supplies its symbol.
#include "check.h"
#include <dlfcn.h>

int main(void) {
    void *early = dlopen("./libearly.so", RTLD_LAZY);
    CHECK(early && dlopen("./liblate.so", RTLD_LAZY | RTLD_GLOBAL));
    return ((int (*)(void))dlsym(early, "early"))();
}
