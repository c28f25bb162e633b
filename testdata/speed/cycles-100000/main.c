#include "check.h"
#include "plugin.h"

int main(void)
{
    for (int i = 0; i < 100000; i++)
        use_plugin();
    return 0;
}
