#include <string>

std::string title();

extern "C" int entry()
{
    return title().size();
}
