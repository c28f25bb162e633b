int tracing_hook(void) __attribute__((weak));

int entry(void)
{
    return tracing_hook() + 1;
}
