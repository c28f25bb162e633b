#include <string>

int measure(const std::string &name);

extern "C" int entry()
{
    return measure("");
}
