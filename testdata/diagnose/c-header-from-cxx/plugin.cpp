int helper();

extern "C" int entry()
{
    return helper();
}
