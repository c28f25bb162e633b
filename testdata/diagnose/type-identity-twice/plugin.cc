#include "full.h"

extern "C" void entry()
{
    throw Full();
}
