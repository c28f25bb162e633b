// Does one of everything that the screen shows.
#include <dlfcn.h>
#include <stdio.h>

void greet(const char *name);
void farewell(const char *name);

int main(int argc, char **argv) {
	greet("world");
	greet("again");
	if (argc > 1)
		farewell(argv[1]);

	void *plugin = dlopen("libplugin.so", RTLD_NOW);
	int (*run)(void) = (int (*)(void))dlsym(plugin, "run");
	printf("the plugin says %d\n", run());
	dlclose(plugin);

	if (!dlopen("libabsent.so", RTLD_LAZY))
		puts(dlerror());
	return 0;
}
