#include <dlfcn.h>
#include <iostream>

int main()
{
    std::cout << 1 << std::endl;
    return reinterpret_cast<int (*)()>(dlsym(dlopen("./plugin.so", RTLD_NOW | RTLD_DEEPBIND), "entry"))();
}
