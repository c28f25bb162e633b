int host_log(void), host_trace(void);

int entry(void)
{
    return host_log() + host_trace();
}
