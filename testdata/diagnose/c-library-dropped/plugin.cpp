int sum(int n);

extern "C" int entry()
{
    return sum(0);
}
