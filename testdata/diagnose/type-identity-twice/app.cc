#include <dlfcn.h>

#include "full.h"

int main()
{
    try {
        reinterpret_cast<void (*)()>(dlsym(dlopen("./plugin.so", RTLD_NOW), "entry"))();
    } catch (const Full &) {
        return 0;
    } catch (...) {
    }
    return 1;
}
