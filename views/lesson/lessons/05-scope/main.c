#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)  // ./app [global]
{
    int scope = argc > 1 ? RTLD_GLOBAL : RTLD_LOCAL;
    dlopen("./libpaint.so", RTLD_NOW | scope);

    void *shape = dlopen("./libshape.so", RTLD_NOW);
    if (!shape) { puts(dlerror()); return 1; }
    void (*draw)(void) = dlsym(shape, "draw");
    draw();
}
