// Code with inlined calls, templates and a cold part, to look lines up in.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>

namespace plugins {

inline void complain(const std::string &name) { std::fprintf(stderr, "no %s\n", name.c_str()); }

class Registry {
public:
    int find(const std::string &name);

private:
    std::map<std::string, int> known;
};

int Registry::find(const std::string &name)
{
    if (name.empty())
        throw std::invalid_argument("name");
    if (!known.count(name))
        complain(name);
    return known[name]++;
}

} // namespace plugins

static inline int number(const char *name) { return std::atoi(std::getenv(name)); }

extern "C" int entry(const char *name)
{
    static plugins::Registry registry;
    return registry.find(name) + number(name);
}
