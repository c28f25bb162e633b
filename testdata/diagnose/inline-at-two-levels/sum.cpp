inline int twice(int n)
{
    return n + n;
}

volatile static int input = 1;

extern "C" int check()
{
    return twice(input) - 1;
}
