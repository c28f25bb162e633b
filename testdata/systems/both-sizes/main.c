#include "check.h"

int main(int argc, char **argv) {
    SAY("%zu bits\n", 8 * sizeof(void *));
    return argc > 1 ? execv(argv[1], argv + 1) : 0;
}
