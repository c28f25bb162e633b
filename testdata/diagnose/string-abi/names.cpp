#include <string>

int name_length(const std::string &name)
{
    return name.size();
}
