#ifndef STATUS
#define STATUS 0
#endif

int entry(void)
{
    return STATUS;
}
