#define _GNU_SOURCE
#include <dlfcn.h>
#include <time.h>

time_t time(time_t *now) { return ((time_t(*)(time_t *))dlsym(RTLD_NEXT, "time"))(now) + 1; }
