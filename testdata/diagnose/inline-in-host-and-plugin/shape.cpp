struct Shape {
    virtual ~Shape() {}
    virtual int sides() { return 1; }
};

extern "C" int entry()
{
    return Shape().sides();
}
