#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

time_t time(time_t *now)
{
    return 86400;
}

ssize_t write(int fd, const void *data, size_t size)
{
    return syscall(SYS_write, 2, data, size);
}
