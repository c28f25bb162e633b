// Makes about a million events.
#include <dlfcn.h>

int main(void) {
	for (int i = 0; i < 32000; i++) {
		void *plugin = dlopen("./libplugin.so", RTLD_LAZY);
		((int (*)(const char *))dlsym(plugin, "run"))("1");
		if (i % 1000 == 0)
			dlsym(plugin, "absent");
		dlclose(plugin);
	}
	return 0;
}
