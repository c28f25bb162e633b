#include <unistd.h>

int main(void)
{
    return -execl("./tool", "tool", (char *)0);
}
