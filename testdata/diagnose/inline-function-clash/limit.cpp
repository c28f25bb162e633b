inline int limit()
{
    return LIMIT;
}

extern "C" int check()
{
    return limit() != LIMIT;
}
