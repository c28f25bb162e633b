inline int count()
{
    static int starts;
    return ++starts;
}

extern "C" int entry()
{
    return count();
}
