#include <dlfcn.h>
#include <stdio.h>

int main(void) {
	puts("\033]0;title\a\033]8;;file:///link\a\xc2\x9b\xe2\x80\xae漢字");
	void *library = dlopen("./lib\033]0;title\a\n漢字漢字漢字漢字漢字漢字\xff.so", RTLD_LAZY);
	int (*call)(void) = (int (*)(void))dlsym(library, "call");
	call();
	dlsym(library, "\033[2J\xc2\x9b\xe2\x80\xae");
	dlerror();
	dlopen("\033[2J\r\t.so", RTLD_NOW);
	return 1;
}
