// The loader names this program in a failed dlsym, in dlerror, and as it gives up.
#define _GNU_SOURCE
#include <dlfcn.h>

void absent(void);

int main(void) {
    if (!dlsym(RTLD_DEFAULT, "absent") && dlerror())
        absent();
}
