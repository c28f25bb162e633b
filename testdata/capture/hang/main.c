#include <dlfcn.h>

int main(void) { return !dlopen("./libstuck.so", RTLD_NOW); }
