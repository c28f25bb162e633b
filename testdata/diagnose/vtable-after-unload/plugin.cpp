struct Meter {
    virtual ~Meter() {}
};

extern "C" Meter *create()
{
    return new Meter;
}
