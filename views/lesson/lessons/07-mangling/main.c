#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    void *lib = dlopen("./shapes.so", RTLD_NOW);
    if (!dlsym(lib, "area")) puts("there is no area");

    int (*one)(int) = dlsym(lib, "_Z4areai");
    int (*two)(int, int) = dlsym(lib, "_Z4areaii");
    int (*plain)(int) = dlsym(lib, "square_area");
    printf("%d %d %d\n", one(3), two(3, 4), plain(5));
}
