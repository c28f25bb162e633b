#ifndef STATUS
#define STATUS 0
#endif

void ignore(void);
int is_known(void (*handler)(void));

int main(void)
{
    return is_known(ignore) ? STATUS : 1;
}
