#include <string>

int name_length(const std::string &name);

extern "C" int entry()
{
    return name_length("");
}
