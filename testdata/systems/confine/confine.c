// confine HOW PROGRAM [ARG...] runs a program as a container or a sandbox would.
#define _GNU_SOURCE
#include <err.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MUST(call) ((call) < 0 ? err(99, #call) : (void)0)

enum { I386_SHMAT = 397, I386_SOCKETPAIR = 360 };

// The filter kills a process for any of four system calls.
static void filter(int a, int b, int c, int d) {
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, a, 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, b, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, c, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, d, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    MUST(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    MUST(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){sizeof code / sizeof *code, code}));
}

static void put(const char *path, const char *format, int id) {
    FILE *file = fopen(path, "w");
    MUST(file && fprintf(file, format, id, id) > 0 ? fclose(file) : -1);
}

static void leave(int namespaces) {
    int uid = getuid(), gid = getgid();
    MUST(unshare(namespaces | (uid ? CLONE_NEWUSER : 0)));
    if (uid) {
        put("/proc/self/setgroups", "deny", 0);
        put("/proc/self/uid_map", "%d %d 1", uid);
        put("/proc/self/gid_map", "%d %d 1", gid);
    }
    if (namespaces & CLONE_NEWNS)
        MUST(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
}

// The working folder appears at /mnt, and only to this process.
static void move_folder(void) {
    MUST(mount(".", "/mnt", NULL, MS_BIND, NULL));
    MUST(chdir("/mnt"));
}

// The root becomes a subfolder that has the system's folders and, at /mnt, this one.
static void change_root(void) {
    mkdir("jail", 0755);
    MUST(chdir("jail"));
    mkdir("mnt", 0755);
    MUST(mount("..", "mnt", NULL, MS_BIND, NULL));
    for (const char **dir = (const char *[]){"/usr", "/lib", "/lib64", "/proc", NULL}; *dir; dir++) {
        mkdir(*dir + 1, 0755);
        MUST(mount(*dir, *dir + 1, NULL, MS_BIND | MS_REC, NULL));
    }
    MUST(chroot("."));
    MUST(chdir("/mnt"));
}

static void continue_in_child(void) {
    int status, child = fork();
    if (child) {
        MUST(waitpid(child, &status, 0));
        _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    }
}

int main(int argc, char **argv) {
    if (argc < 3)
        errx(99, "usage: confine HOW PROGRAM [ARG...]");
    if (!strcmp(argv[1], "seccomp")) // leaves no way to set probes up
        filter(SYS_shmat, SYS_socketpair, I386_SHMAT, I386_SOCKETPAIR);
    else if (!strcmp(argv[1], "no-shmat"))
        filter(SYS_shmat, SYS_shmat, I386_SHMAT, I386_SHMAT);
    else if (!strcmp(argv[1], "mount"))
        leave(CLONE_NEWNS), move_folder();
    else if (!strcmp(argv[1], "chroot"))
        leave(CLONE_NEWNS), change_root();
    else if (!strcmp(argv[1], "pid"))
        leave(CLONE_NEWPID), continue_in_child();
    else if (!strcmp(argv[1], "ipc"))
        leave(CLONE_NEWIPC);
    MUST(execv(argv[2], argv + 2));
}
