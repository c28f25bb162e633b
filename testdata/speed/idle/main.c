#include "slots.h"
#include <unistd.h>

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 5000000; i++) {
        getppid();
        for (int n = 0; n < 20; n++)
            sum = call_slot(n % SLOTS, sum) & 0xff;
    }
    return sum < 0;
}
