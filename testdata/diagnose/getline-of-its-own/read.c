#include <stdio.h>

int entry(void)
{
    char *line = NULL;
    size_t size = 0;
    getline(&line, &size, fopen("build.sh", "r"));
    return line[0] != '#';
}
