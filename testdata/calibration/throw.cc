#include <iostream>
#include <stdexcept>

int main()
{
    try {
        throw std::runtime_error("no input");
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
    }
    return 1;
}
