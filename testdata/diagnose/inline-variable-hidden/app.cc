#include "context.h"

int main()
{
    current = 1;
    return !context();
}
