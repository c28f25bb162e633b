#include <dlfcn.h>

static void *plugin;

__attribute__((constructor)) static void open_plugin(void) { plugin = dlopen("app/bin/../../outside/plugin.so", RTLD_NOW); }

int has_plugin(void) { return plugin != 0; }
