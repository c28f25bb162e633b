#include <sstream>

extern "C" int entry()
{
    std::stringstream text;
    text << 7;
    return text.str() != "7";
}
