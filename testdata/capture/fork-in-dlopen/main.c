#include <dlfcn.h>

int main(void) { return !dlopen("./library.so", RTLD_NOW) || !dlopen("./library.so", RTLD_NOW); }
