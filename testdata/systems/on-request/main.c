// Uses its plugin once for each byte of input.
#include "check.h"
#include "plugin.h"
#include <sys/prctl.h>

int main(void) {
    char byte;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    do {
        use_plugin();
        SAY("used\n");
    } while (read(STDIN_FILENO, &byte, 1) == 1);
    SAY("ok\n");
    return 0;
}
