// Opens each library that is typed at it.
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
	char name[256];
	while (printf("tty=%d> ", isatty(0)), fflush(stdout), scanf("%255s", name) == 1)
		printf("%s\n", dlopen(name, RTLD_NOW) ? "opened" : "refused");
	return 0;
}
