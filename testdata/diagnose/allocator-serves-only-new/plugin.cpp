#include <cstdlib>

extern "C" int entry()
{
    void *volatile block = operator new(99);
    std::free(block);
    return 0;
}
