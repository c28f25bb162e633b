inline int &calls()
{
    static int n;
    return n;
}

extern "C" int entry()
{
    return calls()++;
}
