void host_log(const char *text);  // in the program

void start(void)
{
    host_log("the plugin has started");
}
