#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const char *word(void), *left(void), *right(void);

/* Prints one word for each argument: a function of its own, or LIBRARY:FUNCTION of a plugin that it leaves open. */
int main(int argc, char **argv)
{
    void *plugin = NULL;
    for (char **arg = argv + 1; *arg; arg++) {
        char *function = strchr(*arg, ':');
        Dl_info info;
        if (function) {
            *function++ = 0;
            plugin = dlopen(*arg, RTLD_NOW);
            printf("%s ", plugin ? ((const char *(*)(void))dlsym(plugin, function))() : "failed");
        } else if (!strcmp(*arg, "close")) {
            dlclose(plugin);
        } else if (!strcmp(*arg, "word")) {
            printf("%s ", word());
        } else if (!strcmp(*arg, "helpers")) {
            printf("%s,%s ", left(), right());
        } else if (!strcmp(*arg, "length")) {
            printf("%zu ", strnlen(*arg, 99));
        } else if (!strcmp(*arg, "file") && dladdr(word(), &info)) {
            printf("%s ", strrchr(info.dli_fname, '/') + 1);
        } else if (!strcmp(*arg, "address")) {
            printf("%p,%p ", (void *)word(), (void *)&info);
        } else if (!strcmp(*arg, "child")) {
            fflush(stdout);
            if (!fork())
                execv("./app", arg);
            return wait(NULL) < 0;
        }
    }
    return 0;
}
