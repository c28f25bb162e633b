#include "check.h"
#include <dlfcn.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>

int main(void)
{
    struct link_map *plugin = dlopen("./libplugin.so", RTLD_NOW);
    CHECK(plugin && munmap((void *)((long)plugin->l_ld & -getpagesize()), 1) == 0);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    SAY("ready\n");
    char byte;
    CHECK(read(STDIN_FILENO, &byte, 1) == 0);

    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    struct sock_fprog filter = { 1, &allow };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    SAY("ok\n");
    _exit(0);
}
