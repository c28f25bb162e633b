template <class T> struct Registry {
    static inline int count;
};

extern "C" int entry()
{
    return ++Registry<int>::count != WANTED;
}
