#include <dlfcn.h>

// The label gives it a C++ name, with no need for a C++ compiler.
int answer(int n) __asm__("_ZN6plugin6Oracle6answerEi");
int answer(int n) { return 6 * n; }
int run(void) { return answer(7); }

__attribute__((constructor)) static void set_up(void) { dlopen("libgreet.so", RTLD_LAZY); }
