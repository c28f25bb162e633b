int tracing_hook(void) __attribute__((weak));

int main(void)
{
    return tracing_hook ? tracing_hook() : 0;
}
